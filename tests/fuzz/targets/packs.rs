//! Any bytes are refused with a cause, or are a pack whose entries lie within them and can be found.

#![no_main]

use assets::freebody::Pack;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    match Pack::parse(data, data.len() as u64) {
        Err(error) => assert!(!error.to_string().is_empty()),
        Ok(pack) => {
            for entry in pack.entries() {
                assert!(data.get(entry.bytes.start as usize..entry.bytes.end as usize).is_some());
                assert_eq!(pack.get(&entry.path), Some(entry));
            }
        }
    }
});
