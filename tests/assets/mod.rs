//! Assets, in the editor and on the command line. Their rules have cases in `fixtures/rules`.

mod cli;
mod editor;
mod moves;
mod packs;

const FREEBODY: [(&str, &str); 2] = [
    ("fbproject.toml", "name = 'Pond'\nassets = './assets'\ncode = './code'\nmain_file = './main.py'\n"),
    ("main.py", ""),
];

/// Statements under the imports that they may need.
fn code(body: &str) -> String {
    format!(
        "import os\nfrom pathlib import Path\nfrom FreeBodyEngine.core.files import get_file, join_paths, load_file\n\
         from simvx.core import AudioClip, Resource, Sprite2D, Texture\n{body}\n"
    )
}

/// The line on which the body of [`code`] starts, from 0.
const BODY: u64 = 4;

/// A pack, written from the format's description.
fn pack(entries: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut bytes = [&b"FBAP\x01\0"[..], &(entries.len() as u32).to_le_bytes()].concat();
    let mut offset = 10 + entries.iter().map(|(path, _)| 14 + path.as_ref().len()).sum::<usize>();
    for (path, content) in entries {
        bytes.extend((path.as_ref().len() as u16).to_le_bytes());
        bytes.extend(path.as_ref().bytes());
        bytes.extend((offset as u64).to_le_bytes());
        bytes.extend((content.as_ref().len() as u32).to_le_bytes());
        offset += content.as_ref().len();
    }
    entries.iter().for_each(|(_, content)| bytes.extend(content.as_ref()));
    bytes
}
