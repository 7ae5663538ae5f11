//! Reading what a web page holds, most of which is compressed.

use std::collections::BTreeMap;
use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;
use serde_json::Value;

/// By the name of each block: its texts, which are all of it but its columns of numbers.
pub fn blocks(page: &str) -> BTreeMap<&str, Value> {
    page.split("id=\"block-").skip(1).map(block).collect()
}

fn block(element: &str) -> (&str, Value) {
    let (name, rest) = element.split_once("\">").unwrap();
    let packed = BASE64_STANDARD.decode(rest.split_once('<').unwrap().0).unwrap();
    let mut bytes = Vec::new();
    GzDecoder::new(&packed[..]).read_to_end(&mut bytes).unwrap();
    let (length, rest) = bytes.split_first_chunk().unwrap();
    let mut head: Value =
        serde_json::from_slice(&rest[..u32::from_le_bytes(*length) as usize]).unwrap();
    (name, head["values"].take())
}

/// Any output, followed by the texts of its blocks if it is a page.
pub fn unpacked(output: &str) -> String {
    blocks(output).values().fold(output.to_owned(), |text, block| text + &block.to_string())
}
