//! A decoded source map.

use std::sync::OnceLock;

use bstr::ByteSlice;
use oxc_sourcemap::Token;

use super::find::{MapFile, resolved};
use super::script::{Point, Script};
use crate::formats::input::json::path_of;

/// A compiler may join so many lines of an expression into one. More is the work of a minifier.
const MOST_JOINED_LINES: u32 = 6;

pub(in crate::formats) struct SourceMap {
    decoded: oxc_sourcemap::SourceMap<'static>,
    /// In the order of the script.
    tokens: Vec<Token>,
    /// The path of each source.
    pub sources: Vec<Vec<u8>>,
    texts: Vec<OnceLock<Option<Script>>>,
}

/// A place in a source.
#[derive(Clone, Copy)]
pub(in crate::formats) struct Original {
    pub source: usize,
    pub point: Point,
}

impl SourceMap {
    pub(super) fn parse(file: &MapFile, script_url: &[u8]) -> Option<Self> {
        // A server may put a line before it that keeps browsers from running it.
        let json = file.json.strip_prefix(b")]}'").unwrap_or(&file.json);
        let json = json[json.find_byte(b'{')?..].to_str_lossy();
        let decoded = oxc_sourcemap::SourceMap::from_json_string(&json).ok()?.into_owned();
        let root = decoded.get_source_root().unwrap_or_default();
        let path = |source: Option<&str>| {
            source_path(source.unwrap_or_default(), root, &file.url, script_url)
        };
        let sources = Vec::from_iter(decoded.get_sources().map(path));
        let texts = sources.iter().map(|_| OnceLock::new()).collect();
        Some(Self { tokens: decoded.get_tokens().collect(), sources, texts, decoded })
    }

    /// The tokens from a point on.
    pub(super) fn tokens_from(&self, point: Point) -> &[Token] {
        &self.tokens[self.tokens.partition_point(|token| generated(token) < point)..]
    }

    pub(super) fn tokens_of_line(&self, line: u32) -> &[Token] {
        let tokens = self.tokens_from(Point { line, column: 0 });
        &tokens[..tokens.partition_point(|token| token.get_dst_line() == line)]
    }

    pub(super) fn token_at(&self, point: Point) -> Option<&Token> {
        self.tokens_from(point).first().filter(|token| generated(token) == point)
    }

    /// The original of the identifier that starts at a point, if it was changed.
    pub(super) fn name_at(&self, point: Point) -> Option<&str> {
        let mut there =
            self.tokens_from(point).iter().take_while(|token| generated(token) == point);
        self.decoded.get_name(there.find_map(Token::get_name_id)?)
    }

    pub(in crate::formats) fn original(&self, point: Point) -> Option<Original> {
        let tokens = self.tokens_of_line(point.line);
        let before = tokens.partition_point(|token| token.get_dst_col() <= point.column);
        self.original_of(tokens.get(before.saturating_sub(1))?)
    }

    /// Where a line of the script starts in the source, unless it holds many lines of that.
    pub(in crate::formats) fn original_of_line(&self, line: u32) -> Option<Original> {
        let mut originals =
            self.tokens_of_line(line).iter().filter_map(|token| self.original_of(token));
        let first = originals.next()?;
        let is_near = |other: Original| {
            other.source == first.source
                && other.point.line.abs_diff(first.point.line) < MOST_JOINED_LINES
        };
        originals.all(is_near).then_some(first)
    }

    fn original_of(&self, token: &Token) -> Option<Original> {
        let source = token.get_source_id()? as usize;
        let point = Point { line: token.get_src_line(), column: token.get_src_col() };
        (!self.sources.get(source)?.is_empty()).then_some(Original { source, point })
    }

    pub(in crate::formats) fn has_texts(&self) -> bool {
        self.decoded.get_source_contents().any(|text| text.is_some())
    }

    pub(super) fn text(&self, source: usize) -> Option<&str> {
        self.decoded.get_source_content(source as u32)
    }

    /// The text of a source before a place and after it, if the map holds it.
    pub(super) fn text_around(
        &self,
        Original { source, point }: Original,
    ) -> Option<(&[u8], &[u8])> {
        let text =
            self.texts[source].get_or_init(|| Some(Script::new(self.text(source)?.as_bytes())));
        text.as_ref()?.split_at(point)
    }
}

pub(super) fn generated(token: &Token) -> Point {
    Point { line: token.get_dst_line(), column: token.get_dst_col() }
}

/// It is empty for a source without a name.
fn source_path(source: &str, root: &str, map_url: &[u8], script_url: &[u8]) -> Vec<u8> {
    let joined = match source {
        "" => return Vec::new(),
        _ if root.is_empty() || source.contains("://") => source.into(),
        _ => format!("{}/{source}", root.strip_suffix('/').unwrap_or(root)),
    };
    let path = match joined.split_once("://") {
        None | Some(("file" | "http" | "https", _)) => {
            resolved(map_url, &path_of(joined.as_bytes()))
        }
        // `webpack://PROJECT/PATH` starts at the folder of the build, which is not known.
        Some((_, rest)) => {
            let path = rest.split_once('/').map_or(rest, |(_, path)| path);
            resolved(b"", path.split('?').next().unwrap_or(path).as_bytes())
        }
    };
    // The sources of a package are the package's, wherever its authors had them.
    const PACKAGES: &str = "node_modules/";
    if script_url.contains_str(PACKAGES) && !path.contains_str(PACKAGES) {
        let names = path.split_str("/").filter(|name| !matches!(*name, b"" | b".."));
        return resolved(script_url, &bstr::join("/", names));
    }
    path
}
