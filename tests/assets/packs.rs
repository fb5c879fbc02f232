//! The pack reader and `join_paths`.

use std::collections::BTreeMap;

use assets::freebody::{Pack, PackError, join_paths};

use super::pack;

fn parse(bytes: &[u8]) -> Result<Pack, PackError> {
    Pack::parse(bytes, bytes.len() as u64)
}

fn random_entries(random: &mut fastrand::Rng) -> Vec<(String, Vec<u8>)> {
    let entry = |random: &mut fastrand::Rng| {
        let path = (0..random.usize(..4)).map(|_| ["a", "é", "/", "😀"][random.usize(..4)]).collect();
        (path, (0..random.usize(..9)).map(|_| random.u8(..)).collect())
    };
    (0..random.usize(..8)).map(|_| entry(random)).collect()
}

#[test]
fn each_entry_reads_back_from_the_table_alone_and_the_last_of_a_name_wins() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let entries = random_entries(&mut random);
        let bytes = pack(&entries);
        let mut unread = &bytes[..];
        let parsed = Pack::parse(&mut unread, bytes.len() as u64).unwrap();
        assert_eq!(unread.len(), entries.iter().map(|(_, content)| content.len()).sum::<usize>());
        let expected: BTreeMap<String, Vec<u8>> = entries.into_iter().collect();
        assert_eq!(parsed.entries().len(), expected.len());
        for (path, content) in expected {
            let range = &parsed.get(&path).unwrap().bytes;
            assert_eq!(bytes[range.start as usize..range.end as usize], content);
        }
    }
}

#[test]
fn a_mutated_pack_is_refused_or_stays_within_its_bytes() {
    let (mut random, mut refused) = (fastrand::Rng::with_seed(2), 0);
    for _ in 0..5_000 {
        let mut bytes = pack(&random_entries(&mut random));
        assert!(parse(&bytes[..random.usize(..bytes.len())]).is_err(), "a cut goes unseen in {bytes:?}");
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..bytes.len());
            match random.u8(..4) {
                0 => _ = bytes.remove(at),
                1 => bytes.insert(at, random.u8(..)),
                2 => bytes.iter_mut().skip(at).take(8).for_each(|byte| *byte = 0xff),
                _ => bytes[at] ^= 1 << random.u8(..8),
            }
        }
        match parse(&bytes) {
            Ok(parsed) => assert!(
                parsed
                    .entries()
                    .iter()
                    .all(|it| it.bytes.end <= bytes.len() as u64 && parsed.get(&it.path) == Some(it))
            ),
            Err(_) => refused += 1,
        }
    }
    assert!((1_000..5_000).contains(&refused), "{refused}");
}

#[test]
fn each_fault_is_named() {
    let good = pack(&[("a.png", "picture")]);
    let with = |at: usize, byte: u8| [&good[..at], &[byte], &good[at + 1..]].concat();
    for (bytes, cause) in [
        (Vec::new(), "it has 0 bytes"),
        (with(0, b'X'), "magic number is `XBAP`"),
        (with(4, 2), "version is 2"),
        (good[..20].to_vec(), "ends within entry 1 of 1"),
        (with(12, 0xff), "not UTF-8"),
        (good[..good.len() - 1].to_vec(), "`a.png` runs past the end"),
    ] {
        let message = parse(&bytes).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn paths_join_as_in_the_engine() {
    for (parts, joined) in [
        (&["a", "b.png"][..], "a/b.png"),
        (&["a//", "", "./b/"], "a/b/"),
        (&["a", "/b"], "a/b"),
        (&["a\\b", "../c"], "a/c"),
        (&["..", "a", "../.."], "../.."),
        (&["/a", "../../b"], "/b"),
        (&["/", ".."], "/"),
        (&["a", ".."], "."),
        (&["engine://", "a"], "engine:/a"),
        (&["", ""], ""),
    ] {
        assert_eq!(join_paths(parts.iter().copied()), joined, "{parts:?}");
    }
}
