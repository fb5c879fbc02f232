//! Any input ends, and the size of the pieces that it arrives in makes no difference.

#![no_main]

#[path = "../../../server/scenelens/src/lsp/framing.rs"]
mod framing;

use std::io::BufReader;

use framing::Frames;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let read = |piece| Frames::new(BufReader::with_capacity(piece, data)).take(data.len() + 1).collect::<Vec<_>>();
    let whole = read(data.len() + 1);
    assert!(whole.len() <= data.len());
    assert_eq!(whole, read(7));
});
