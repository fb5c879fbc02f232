//! Past any of these, a row is `Broken` with `over_limit` set.

pub const MAX_FILE_BYTES: usize = 16 << 20;

/// As in CPython.
pub const MAX_BRACKET_DEPTH: usize = 200;

/// No row has more ancestors than this. CPython stops at about the same depth.
pub const MAX_BLOCK_DEPTH: usize = 100;

/// No path from a row down to a leaf holds more expressions than this, so recursion over a row is safe.
pub const MAX_EXPRESSION_DEPTH: usize = 256;

/// Replacement fields within one another, through nested f-strings or format specifications.
pub(crate) const MAX_FIELD_DEPTH: usize = 32;

/// Operators, calls and subscripts with no comma between them, counted before parsing.
pub(crate) const MAX_CHAINED_OPERATORS: usize = 1000;

/// Lambdas directly in the parameter defaults of lambdas: the one recursion in which Ruff does not grow its stack.
pub(crate) const MAX_LAMBDA_DEFAULT_DEPTH: usize = 8;
