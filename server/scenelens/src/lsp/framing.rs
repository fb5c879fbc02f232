//! Cuts the input into JSON messages. A bad frame is one error, and reading resumes at the next header.

use std::io::{self, BufRead, Read};

use serde_json::Value;
use tower_lsp_server::jsonrpc::{Error, ErrorCode};

/// Room for the largest file that we accept with every byte escaped as `\u00XX`.
const MAX_BODY_BYTES: usize = 8 * syntax::MAX_FILE_BYTES;
const MAX_LINE_BYTES: usize = 4096;
const LENGTH_HEADER: &[u8] = b"content-length:";

pub struct Frames<R> {
    input: R,
    /// The tail of a bad frame is being skipped, and has had its error already.
    recovering: bool,
    /// The start of a header that a body with too great a length swallowed.
    swallowed: Vec<u8>,
}

impl<R: BufRead> Frames<R> {
    pub fn new(input: R) -> Self {
        Frames { input, recovering: false, swallowed: Vec::new() }
    }

    fn read(&mut self) -> io::Result<Result<Value, Error>> {
        let length = match self.read_headers()? {
            Ok(length) => length,
            Err(cause) => return Ok(Err(self.refuse(cause))),
        };
        let mut body = Vec::with_capacity(length.min(1 << 22));
        let mut input = self.swallowed.as_slice().chain(&mut self.input);
        input.by_ref().take(length as u64).read_to_end(&mut body)?;
        self.swallowed = input.into_inner().0.to_vec();
        if body.len() < length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        self.recovering = false;
        Ok(parse(&body).map_err(|error| {
            self.swallowed.splice(..0, overrun(&body).iter().copied());
            self.refuse(format!("the frame is not valid JSON: {error}"))
        }))
    }

    fn read_headers(&mut self) -> io::Result<Result<usize, String>> {
        let mut line = Vec::new();
        let mut length = None;
        let mut seen_text = false;
        loop {
            self.read_line(&mut line)?;
            if let Some(value) = length_value(&line) {
                match value.parse() {
                    Ok(bytes) if bytes <= MAX_BODY_BYTES => length = Some(bytes),
                    _ => return Ok(Err(format!("Content-Length must be 0 to {MAX_BODY_BYTES}, not `{value}`"))),
                }
            } else if !line.trim_ascii().is_empty() {
                seen_text = true;
            } else if let Some(length) = length {
                return Ok(Ok(length));
            } else if seen_text && !self.recovering {
                return Ok(Err("the frame has no Content-Length header".into()));
            }
        }
    }

    /// Keeps only the end of a very long line, which is where a header that follows a stray body stands.
    fn read_line(&mut self, line: &mut Vec<u8>) -> io::Result<()> {
        line.clear();
        while !line.ends_with(b"\n") {
            line.drain(..line.len().saturating_sub(MAX_LINE_BYTES));
            let mut input = self.swallowed.as_slice().chain(&mut self.input);
            let read = input.by_ref().take(MAX_LINE_BYTES as u64).read_until(b'\n', line)?;
            let unread = input.into_inner().0.len();
            self.swallowed.drain(..self.swallowed.len() - unread);
            if read == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        Ok(())
    }

    fn refuse(&mut self, cause: String) -> Error {
        self.recovering = true;
        Error { code: ErrorCode::ParseError, message: cause.into(), data: None }
    }
}

/// Ends with the input.
impl<R: BufRead> Iterator for Frames<R> {
    type Item = Result<Value, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().ok()
    }
}

fn length_value(line: &[u8]) -> Option<String> {
    let start = line.windows(LENGTH_HEADER.len()).rposition(|name| name.eq_ignore_ascii_case(LENGTH_HEADER))?;
    Some(String::from_utf8_lossy(line[start + LENGTH_HEADER.len()..].trim_ascii()).into_owned())
}

/// What follows a whole JSON value in a body: the start of the next frame.
fn overrun(body: &[u8]) -> &[u8] {
    let mut values = serde_json::Deserializer::from_slice(body).into_iter::<serde::de::IgnoredAny>();
    match values.next() {
        Some(Ok(_)) => &body[values.byte_offset()..],
        _ => &[],
    }
}

/// Editors send half a surrogate pair, or a buffer's invalid bytes, as they stand. Losing that edit would leave our
/// copy of the text wrong for good, so each becomes a stand-in of the same width.
fn parse(body: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_slice(body).or_else(|_| {
        let mut repaired = Vec::with_capacity(body.len());
        for chunk in body.utf8_chunks() {
            repaired.extend_from_slice(chunk.valid().as_bytes());
            repaired.extend(chunk.invalid().iter().map(|_| b'?'));
        }
        replace_lone_surrogates(&mut repaired);
        serde_json::from_slice(&repaired)
    })
}

fn replace_lone_surrogates(json: &mut [u8]) {
    let mut at = 0;
    while at < json.len() {
        at += match (escaped_unit(json, at), escaped_unit(json, at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 12,
            (Some(0xD800..=0xDFFF), _) => {
                json[at..at + 6].copy_from_slice(br"\ufffd");
                6
            }
            _ if json[at] == b'\\' => 2,
            _ => 1,
        };
    }
}

fn escaped_unit(json: &[u8], at: usize) -> Option<u16> {
    let digits = json.get(at..at + 6)?.strip_prefix(br"\u")?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn frame(body: &[u8]) -> Vec<u8> {
        [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat()
    }

    #[test]
    fn unpaired_halves_and_invalid_bytes_keep_their_width() {
        let cases: [(&[u8], &str); 5] = [
            (br#""a\ud83db""#, "a\u{fffd}b"),
            (br#""\ude00\ud83d\ude00""#, "\u{fffd}\u{1f600}"),
            (br#""\ud83d\ud83d""#, "\u{fffd}\u{fffd}"),
            (br#""\\ud83d\ud83d""#, "\\ud83d\u{fffd}"),
            (b"\"caf\xe9 \xe2\x82\"", "caf? ??"),
        ];
        for (body, expected) in cases {
            assert_eq!(parse(body).unwrap(), json!(expected));
        }
    }

    #[test]
    fn a_wrong_length_costs_only_its_own_frame() {
        let body = br#"{"id":1}"#;
        for length in (0..60).filter(|length| *length != body.len()) {
            let mut input = [format!("Content-Length: {length}\r\n\r\n").as_bytes(), body].concat();
            (2..5).for_each(|id| input.extend(frame(json!({"id": id}).to_string().as_bytes())));
            let read: Vec<_> = Frames::new(input.as_slice()).map(Result::ok).collect();
            assert_eq!(
                read,
                [None, Some(json!({"id": 2})), Some(json!({"id": 3})), Some(json!({"id": 4}))],
                "{length}"
            );
        }
    }

    #[test]
    fn a_frame_after_noise_is_read() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..200 {
            let mut input: Vec<u8> = (0..random.usize(..20_000)).map(|_| random.u8(..)).collect();
            if random.bool() {
                input.retain(|byte| *byte != b'\n');
            }
            input.extend(frame(b"[1]"));
            assert_eq!(Frames::new(input.as_slice()).last().unwrap().unwrap(), json!([1]));
        }
    }
}
