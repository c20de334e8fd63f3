//! A connection that only those who know the cluster's secret can open, read or write.
//!
//! The protocol is Noise, with the secret as its pre-shared key. Each connection also has keys of its own, so a
//! secret that leaks later opens no recorded traffic.

use std::fmt;
use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::sync::{Arc, Mutex, PoisonError};

use blake2::{Blake2s256, Digest};
use serde::Serialize;
use serde::de::DeserializeOwned;
use snow::{Builder, HandshakeState, StatelessTransportState};

const PROTOCOL: &str = "Noise_NNpsk0_25519_ChaChaPoly_BLAKE2s";
const PROLOGUE: &[u8] = b"skyline cluster 2";

/// The bytes that authenticate a message.
const TAG: usize = 16;
/// Each message of the handshake is a public key and a tag.
const HANDSHAKE: usize = 32 + TAG;
/// Noise allows no longer message, and its length then fits in two bytes.
const LONGEST_TEXT: usize = u16::MAX as usize - TAG;
const LONGEST_VALUE: u32 = 1 << 16;

/// What admits a process to a cluster. It never shows in a message.
#[derive(Clone)]
pub struct Secret([u8; 32]);

impl Secret {
    /// A secret from any bytes. Whoever records a connection can try guesses at leisure, so make them random,
    /// and at least 16.
    pub fn new(bytes: impl AsRef<[u8]>) -> Self {
        Self(Blake2s256::new().chain_update(PROLOGUE).chain_update(bytes).finalize().into())
    }

    fn handshake(&self, calls: bool) -> Result<HandshakeState, snow::Error> {
        let builder = Builder::new(PROTOCOL.parse()?).prologue(PROLOGUE)?.psk(0, &self.0)?;
        if calls { builder.build_initiator() } else { builder.build_responder() }
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}

/// One end of a connection. Its clones share it, and one thread may read while another writes.
#[derive(Clone)]
pub(crate) struct Channel(Arc<Shared>);

struct Shared {
    stream: TcpStream,
    cipher: StatelessTransportState,
    outgoing: Mutex<Direction>,
    incoming: Mutex<Direction>,
}

#[derive(Default)]
struct Direction {
    /// The number of the next message, which is its nonce. So none can be repeated, dropped or moved unseen.
    messages: u64,
    sealed: Vec<u8>,
    /// The last message that came in, and how much of it has been read.
    text: io::Cursor<Vec<u8>>,
}

/// The error for bytes that were not written with the secret.
fn forged(error: snow::Error) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, error.to_string())
}

impl Channel {
    /// Shakes hands, as the side that `calls` or the side that answers.
    ///
    /// A recorded first message can be played again. So a caller has shown that it knows the secret only once
    /// something has been read from the channel.
    pub(crate) fn open(mut stream: TcpStream, secret: &Secret, calls: bool) -> io::Result<Self> {
        let (mut state, mut message) = (secret.handshake(calls).map_err(forged)?, [0; HANDSHAKE]);
        while !state.is_handshake_finished() {
            if state.is_my_turn() {
                state.write_message(&[], &mut message).map_err(forged)?;
                stream.write_all(&message)?;
            } else {
                stream.read_exact(&mut message)?;
                state.read_message(&message, &mut []).map_err(forged)?;
            }
        }
        let cipher = state.into_stateless_transport_mode().map_err(forged)?;
        Ok(Self(Arc::new(Shared {
            stream,
            cipher,
            outgoing: Mutex::default(),
            incoming: Mutex::default(),
        })))
    }

    /// The connection, for its settings.
    pub(crate) fn stream(&self) -> &TcpStream {
        &self.0.stream
    }

    pub(crate) fn send(&self, value: &impl Serialize) -> io::Result<()> {
        let bytes = postcard::to_allocvec(value).map_err(io::Error::other)?;
        (&mut &*self).write_all(&[&(bytes.len() as u32).to_le_bytes(), &bytes[..]].concat())
    }

    pub(crate) fn receive<T: DeserializeOwned>(&self) -> io::Result<T> {
        let (mut reader, mut length) = (self, [0; 4]);
        reader.read_exact(&mut length)?;
        let mut bytes = vec![0; u32::from_le_bytes(length).min(LONGEST_VALUE) as usize];
        reader.read_exact(&mut bytes)?;
        postcard::from_bytes(&bytes).map_err(io::Error::other)
    }
}

impl Write for &Channel {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Shared { stream, cipher, outgoing, .. } = &*self.0;
        let Direction { messages, sealed, .. } =
            &mut *outgoing.lock().unwrap_or_else(PoisonError::into_inner);
        let text = &bytes[..bytes.len().min(LONGEST_TEXT)];
        sealed.resize(2 + text.len() + TAG, 0);
        let length = cipher.write_message(*messages, text, &mut sealed[2..]).map_err(forged)?;
        *messages += 1;
        sealed[..2].copy_from_slice(&(length as u16).to_be_bytes());
        (&*stream).write_all(sealed).map(|()| text.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for &Channel {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (Shared { cipher, incoming, .. }, mut stream) = (&*self.0, self.stream());
        let Direction { messages, sealed, text } =
            &mut *incoming.lock().unwrap_or_else(PoisonError::into_inner);
        while text.position() == text.get_ref().len() as u64 {
            let mut length = [0; 2];
            match stream.read(&mut length)? {
                0 => return Ok(0),
                read => stream.read_exact(&mut length[read..])?,
            }
            sealed.resize(u16::from_be_bytes(length).into(), 0);
            stream.read_exact(sealed)?;
            let mut opened = std::mem::take(text).into_inner();
            opened.resize(sealed.len(), 0);
            let length = cipher.read_message(*messages, sealed, &mut opened).map_err(forged)?;
            opened.truncate(length);
            (*text, *messages) = (io::Cursor::new(opened), *messages + 1);
        }
        text.read(buffer)
    }
}
