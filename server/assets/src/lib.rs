//! Assets of SimVX and FreeBodyEngine games: who names them, and where the game finds them.
