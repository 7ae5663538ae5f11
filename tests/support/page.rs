//! Reading what a web page holds, most of which is compressed.

use std::collections::BTreeMap;
use std::io::Read;

use flate2::read::GzDecoder;
use serde_json::Value;

/// By the name of each block: its texts, which are all of it but its columns of numbers.
pub fn blocks(page: &str) -> BTreeMap<&str, Value> {
    let elements = page.split("id=\"block-").skip(1).map(|it| it.split_once("\">").unwrap());
    let mut blocks = BTreeMap::<_, Value>::new();
    for (name, rest) in elements {
        let text = rest.split_once('<').unwrap().0;
        let block = text.strip_prefix('=').map_or_else(|| texts(text), |same| blocks[same].clone());
        blocks.insert(name, block);
    }
    blocks
}

fn texts(base85: &str) -> Value {
    let digit = |&letter: &u8| u32::from(letter - b'#' - u8::from(letter > b'<'));
    let word = |letters: &[u8]| letters.iter().map(digit).fold(0, |word, it| word * 85 + it);
    let words = base85.as_bytes()[1..].chunks(5).map(word);
    let packed: Vec<u8> = words.flat_map(u32::to_be_bytes).collect();
    let mut bytes = Vec::new();
    GzDecoder::new(&packed[..]).read_to_end(&mut bytes).unwrap();
    let (length, rest) = bytes.split_first_chunk().unwrap();
    let mut head: Value =
        serde_json::from_slice(&rest[..u32::from_le_bytes(*length) as usize]).unwrap();
    head["values"].take()
}

/// Any output, followed by the texts of its blocks if it is a page.
pub fn unpacked(output: &str) -> String {
    blocks(output).values().fold(output.to_owned(), |text, block| text + &block.to_string())
}
