//! Detects gzip and zstd and undoes them, on the calling thread or on a thread of its own.

use std::io::{self, BufRead, BufReader, Chain, Cursor, Read};
use std::sync::mpsc::{Receiver, sync_channel};

use flate2::bufread::GzDecoder;

#[derive(Clone, Copy)]
pub(in crate::formats) enum Compression {
    Gzip,
    Zstd,
}

impl Compression {
    fn of(start: &[u8]) -> Option<Self> {
        match start {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            // The second is a skippable frame, which pzstd starts with.
            [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => Some(Self::Zstd),
            _ => None,
        }
    }

    fn decoder<'a>(self, source: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
        Ok(match self {
            Self::Gzip => Box::new(Gunzip::new(source)),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::new(source)?;
                // The largest window of `zstd --long`.
                decoder.window_log_max(if usize::BITS > 32 { 31 } else { 30 })?;
                Box::new(decoder)
            }
        })
    }
}

/// A stream with the bytes that were read from it put back in front.
type Rewound<R> = Chain<Cursor<Vec<u8>>, R>;

/// How a stream is packed, and the stream from its start again.
pub(in crate::formats) fn sniff<R: Read>(
    mut source: R,
) -> io::Result<(Option<Compression>, Rewound<R>)> {
    let mut start = Vec::new();
    source.by_ref().take(4).read_to_end(&mut start)?;
    Ok((Compression::of(&start), Cursor::new(start).chain(source)))
}

/// The content of a stream that may be packed.
pub(in crate::formats) fn unpacked<'a>(source: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    match sniff(source)? {
        (Some(compression), source) => compression.decoder(source),
        (None, source) => Ok(Box::new(source)),
    }
}

/// All members of a stream. Unlike `MultiGzDecoder`, it allows the zeros that tapes and `dd` pad with.
struct Gunzip<R>(Option<GzDecoder<BufReader<R>>>);

impl<R: Read> Gunzip<R> {
    fn new(source: R) -> Self {
        Self(Some(GzDecoder::new(BufReader::with_capacity(64 << 10, source))))
    }
}

impl<R: Read> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = self.0.as_mut().filter(|_| !buffer.is_empty()) {
            if let length @ 1.. = member.read(buffer)? {
                return Ok(length);
            }
            let rest = member.get_mut();
            while let zeros @ 1.. = rest.fill_buf()?.iter().take_while(|&&byte| byte == 0).count() {
                rest.consume(zeros);
            }
            let has_more = !rest.fill_buf()?.is_empty();
            self.0 = self.0.take().filter(|_| has_more).map(|it| GzDecoder::new(it.into_inner()));
        }
        Ok(0)
    }
}

/// A stream that another thread unpacks, a few blocks ahead of its reader.
pub(in crate::formats) struct ThreadedDecoder {
    blocks: Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
}

impl ThreadedDecoder {
    pub(in crate::formats) fn new(
        compression: Compression,
        source: impl Read + Send + 'static,
    ) -> Self {
        const BLOCK: u64 = 256 << 10;
        let (sender, blocks) = sync_channel(4);
        std::thread::spawn(move || {
            let unpack = || {
                let mut source = compression.decoder(source)?;
                loop {
                    let mut block = Vec::with_capacity(BLOCK as usize);
                    let result = source.by_ref().take(BLOCK).read_to_end(&mut block);
                    // What comes before an error is still worth reading.
                    if sender.send(Ok(block)).is_err() || result? == 0 {
                        return Ok(());
                    }
                }
            };
            unpack().or_else(|error| sender.send(Err(error)))
        });
        Self { blocks, current: Cursor::default() }
    }
}

impl Read for ThreadedDecoder {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.current.fill_buf()?.is_empty() {
            let Ok(block) = self.blocks.recv() else { break };
            self.current = Cursor::new(block?);
        }
        self.current.read(buffer)
    }
}
