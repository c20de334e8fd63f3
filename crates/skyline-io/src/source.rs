//! Opens a file or pipe, undoes its compression, and tells its format by its first bytes.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use flate2::bufread::GzDecoder;

use crate::error::Error;
use crate::reading::{Pipe, Reading};
use crate::workbook::{self, Sheet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    Text,
    Gzip,
    Zstd,
    Parquet,
    ArrowFile,
    ArrowStream,
    Npy,
    Zip,
}

/// The magic bytes that start each format. A text header may start with `PAR1`, so Parquet's
/// signatures include the next byte too.
const SIGNATURES: [(&[u8], Content); 8] = [
    (b"\x1f\x8b", Content::Gzip),
    (b"\x28\xb5\x2f\xfd", Content::Zstd),
    (b"PAR1\x15", Content::Parquet),
    (b"PAR1\0", Content::Parquet),
    (b"ARROW1\0", Content::ArrowFile),
    (b"\xff\xff\xff\xff", Content::ArrowStream),
    (b"\x93NUMPY", Content::Npy),
    (b"PK\x03\x04", Content::Zip),
];

/// A zstd file may also start with a skippable frame, whose first byte is any from 0x50 to 0x5f.
const SKIPPABLE_FRAME: &[u8] = b"\x2a\x4d\x18";
/// The log of the largest window that `zstd --long` writes on this kind of machine.
const ZSTD_WINDOW_LOG: u32 = if usize::BITS < 64 { 30 } else { 31 };

/// How many of a file's bytes have been read, shared between threads for reporting progress.
pub(crate) type Progress = Arc<AtomicU64>;

pub(crate) struct Source {
    pub(crate) name: String,
    pub(crate) content: Content,
    /// All of the content, uncompressed.
    pub(crate) bytes: Pipe,
    /// A copy of the first two or more bytes of the content, or all of it if it is shorter. They
    /// hold any byte order mark of UTF-16.
    pub(crate) start: Vec<u8>,
    /// Whether the source is a regular file, which can be read again from the start.
    pub(crate) is_file: bool,
    pub(crate) progress: Progress,
    pub(crate) is_compressed: bool,
    /// The sheet that the text was made of, if the source is a workbook.
    pub(crate) sheet: Option<Sheet>,
    /// The file itself, if it is a regular file and is not compressed.
    plain_file: Option<File>,
}

impl Source {
    /// The path `-` is standard input.
    pub(crate) fn open(path: &Path, reading: &Reading) -> Result<Self, Error> {
        let path = Some(path).filter(|path| *path != "-");
        let name = path.map_or("standard input".into(), |path| path.display().to_string());
        let cannot_open = |cause| Error::Open { name: name.clone(), cause };
        let file = path.map(File::open).transpose().map_err(cannot_open)?;
        let is_file =
            file.as_ref().is_some_and(|file| file.metadata().is_ok_and(|it| it.is_file()));
        let mut source = match (file, reading.open_pipe) {
            (Some(file), _) if is_file => {
                let plain_file = file.try_clone().map_err(cannot_open)?;
                let source = Self::of_file(name, file)?;
                Self { plain_file: (!source.is_compressed).then_some(plain_file), ..source }
            }
            (file, Some(open_pipe)) => {
                let pipe = open_pipe(file).map_err(cannot_open)?;
                Self::of_bytes(name, pipe, false)?
            }
            (Some(file), None) => Self::of_bytes(name, Box::new(file), false)?,
            (None, None) => Self::of_bytes(name, Box::new(io::stdin()), false)?,
        };
        if source.content == Content::Zip {
            let (text, sheet) =
                workbook::as_csv(source.take_seekable()?, &source.name, &reading.dialect)?;
            (source.bytes, source.sheet) = (Box::new(Cursor::new(text)), Some(sheet));
            source.content = Content::Text;
        }
        Ok(source)
    }

    /// The content of a regular file, which is read from front to back.
    pub(crate) fn of_file(name: String, file: impl Read + Send + 'static) -> Result<Self, Error> {
        let progress = Progress::default();
        let source = Self::of_bytes(name, Box::new(Counted(file, progress.clone())), true)?;
        Ok(Self { progress, ..source })
    }

    fn of_bytes(name: String, raw: Pipe, is_file: bool) -> Result<Self, Error> {
        let cannot_read = |cause| Error::reading(&name, cause);
        let (mut content, mut start, mut bytes) = recognise(raw).map_err(cannot_read)?;
        let is_compressed = matches!(content, Content::Gzip | Content::Zstd);
        if is_compressed {
            let inflated: Pipe = match content {
                Content::Gzip if is_file => {
                    Box::new(Gzip::new(BufReader::with_capacity(32 << 10, bytes)))
                }
                Content::Gzip => inflate_live(bytes),
                _ => {
                    let mut decoder = zstd::Decoder::new(bytes).map_err(cannot_read)?;
                    decoder.window_log_max(ZSTD_WINDOW_LOG).map_err(cannot_read)?;
                    Box::new(decoder)
                }
            };
            (content, start, bytes) = recognise(inflated).map_err(cannot_read)?;
        }
        let (progress, sheet, plain_file) = Default::default();
        Ok(Self {
            name,
            content,
            bytes,
            start,
            is_file,
            is_compressed,
            progress,
            sheet,
            plain_file,
        })
    }

    /// The content as a seekable file, for formats that cannot be read from front to back. The
    /// content of a pipe or a compressed file is copied to a temporary file first.
    pub(crate) fn take_seekable(&mut self) -> Result<File, Error> {
        let mut file = match self.plain_file.take() {
            Some(file) => file,
            None => {
                let cannot_keep = |cause| Error::creating(&std::env::temp_dir(), cause);
                let mut file = tempfile::tempfile().map_err(cannot_keep)?;
                io::copy(&mut self.bytes, &mut file).map_err(|cause| match cause.kind() {
                    io::ErrorKind::StorageFull => cannot_keep(cause),
                    _ => Error::reading(&self.name, cause),
                })?;
                file
            }
        };
        file.rewind().map_err(|cause| Error::reading(&self.name, cause))?;
        Ok(file)
    }
}

/// The members of a gzip file, one after another. Unlike the library's reader for that, this passes
/// over the zeros with which a file may be padded to whole blocks, as `gzip` does.
struct Gzip(Option<GzDecoder<BufReader<Pipe>>>);

impl Gzip {
    fn new(bytes: BufReader<Pipe>) -> Self {
        Self(Some(GzDecoder::new(bytes)))
    }
}

impl Read for Gzip {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = self.0.as_mut().filter(|_| !buffer.is_empty()) {
            if let count @ 1.. = member.read(buffer)? {
                return Ok(count);
            }
            match member.get_mut().fill_buf()? {
                [] => self.0 = None,
                [0, ..] => member.get_mut().consume(1),
                _ => self.0 = self.0.take().map(|member| GzDecoder::new(member.into_inner())),
            }
        }
        Ok(0)
    }
}

/// Decompresses gzip from a pipe without holding rows back. If output did not fit the last read,
/// the decoder waits for more input before it hands over the rest. So the output buffer has room
/// for the most that one piece of input can expand to.
fn inflate_live(bytes: Pipe) -> Pipe {
    const PIECE: usize = 4 << 10;
    const GREATEST_RATIO: usize = 1040;
    let decoder = Gzip::new(BufReader::with_capacity(PIECE, bytes));
    Box::new(BufReader::with_capacity(PIECE * GREATEST_RATIO, decoder))
}

/// Tells the format by its signature. Returns the format, the bytes that were inspected, and a
/// reader of the whole content. No header line is shorter than two bytes or ends within a
/// signature, so this never stalls a live pipe.
fn recognise(mut bytes: Pipe) -> io::Result<(Content, Vec<u8>, Pipe)> {
    let mut start = Vec::new();
    bytes.by_ref().take(2).read_to_end(&mut start)?;
    let content = loop {
        let skippable = match start[..] {
            [first @ 0x50..=0x5f, ..] => Some([&[first], SKIPPABLE_FRAME].concat()),
            _ => None,
        };
        let mut signatures =
            SIGNATURES.into_iter().chain(skippable.as_deref().map(|it| (it, Content::Zstd)));
        match signatures.find(|(signature, _)| signature.starts_with(&start)) {
            Some((signature, content)) if signature == start => break content,
            Some(_) if start.len() >= 2 && bytes.by_ref().take(1).read_to_end(&mut start)? > 0 => {}
            _ => break Content::Text,
        }
    };
    Ok((content, start.clone(), Box::new(Cursor::new(start).chain(bytes))))
}

struct Counted<R>(R, Progress);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}
