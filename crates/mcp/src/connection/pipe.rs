//! Carries messages over a child's stdin and stdout, and notices its end.

use std::collections::VecDeque;
use std::os::fd::{AsFd, OwnedFd};
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures::StreamExt;
use parking_lot::Mutex;
use tokio::io::AsyncWriteExt;
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};
use tokio_util::codec::{AnyDelimiterCodec, AnyDelimiterCodecError, FramedRead};
use toolyard_api::{Failure, FailureCode, LogSource, Stage, limits};
use toolyard_runner::{Child, ChildStdin, ChildStdout, Process};

use super::{Connection, Context, Wire, diagnose, stopping};
use crate::framing::{Piece, split_line, without_separators};
use crate::journal::push_latest;
use crate::mask::clip;

/// What may wait for a child that is not reading.
const UNSENT_BYTES: usize = 64 << 20;
/// Buffers that grew past this for one large message are given back.
const BUFFER_BYTES: usize = 64 << 10;
const STRAY_LINES: usize = 10;
const STRAY_BYTES: usize = 500;
/// A child that floods stdout waits on its pipe after each burst, so it cannot keep a core busy.
const STRAY_BURST: usize = 200;
const STRAY_PAUSE: Duration = Duration::from_millis(1);
/// How long the end of the output and the end of the process may lie apart.
const SETTLE: Duration = Duration::from_secs(2);
const FLUSH: Duration = Duration::from_millis(200);
const POLL: Duration = Duration::from_millis(50);

pub struct Pipe {
    process: Process,
    unsent: Mutex<Vec<u8>>,
    wake: Notify,
    has_written: AtomicBool,
    /// The last stray lines of stdout, masked.
    strays: Mutex<VecDeque<String>>,
}

impl Pipe {
    pub fn send(&self, message: &str) -> Result<(), Failure> {
        let message = without_separators(message);
        let mut unsent = self.unsent.lock();
        if unsent.len() > UNSENT_BYTES {
            let message = "The server is not reading its input.";
            return Err(Failure::new(Stage::Call, FailureCode::Overloaded, message));
        }
        let was_empty = unsent.is_empty();
        unsent.reserve(message.len() + 1);
        unsent.extend_from_slice(message.as_bytes());
        unsent.push(b'\n');
        drop(unsent);
        if was_empty {
            self.wake.notify_one();
        }
        Ok(())
    }

    /// Returns when `is_closed`, with everything written, or when the child stops listening.
    async fn write(&self, mut stdin: ChildStdin, is_closed: impl Future<Output = ()>) {
        let mut is_closed = pin!(is_closed);
        let mut batch = Vec::new();
        loop {
            let is_last = tokio::select! {
                biased;
                () = self.wake.notified() => false,
                () = &mut is_closed => true,
            };
            // Lets the other requests that are ready join this write.
            tokio::task::yield_now().await;
            std::mem::swap(&mut batch, &mut self.unsent.lock());
            if stdin.write_all(&batch).await.is_err() || is_last {
                return;
            }
            self.has_written.store(true, Ordering::Relaxed);
            batch.clear();
            batch.shrink_to(BUFFER_BYTES);
        }
    }
}

/// Tells a child that is still installing or loading from one that has read a message and ignores
/// it. It holds the child's stdin open, so it is dropped after the handshake.
pub struct Intake {
    connection: Arc<Connection>,
    stdin: Option<OwnedFd>,
}

impl Intake {
    /// Where the system cannot tell, whatever was written counts as read.
    pub fn has_read(&self) -> bool {
        let unread = self.stdin.as_ref().and_then(|stdin| rustix::io::ioctl_fionread(stdin).ok());
        matches!(&self.connection.wire, Wire::Pipe(pipe) if pipe.has_written.load(Ordering::Relaxed))
            && unread.unwrap_or(0) == 0
    }

    pub async fn read(&self) {
        while !self.has_read() {
            sleep(POLL).await;
        }
    }
}

impl Connection {
    pub fn child(context: Context, Child { stdin, stdout, process }: Child) -> (Arc<Self>, Intake) {
        let (unsent, wake, has_written, strays) = Default::default();
        let pipe = Pipe { process, unsent, wake, has_written, strays };
        let connection = Self::new(context, Wire::Pipe(pipe));
        let intake = Intake {
            connection: connection.clone(),
            stdin: stdin.as_fd().try_clone_to_owned().ok(),
        };
        connection.context.tasks.spawn(connection.clone().feed(stdin));
        connection.context.tasks.spawn(connection.clone().attend(stdout));
        (connection, intake)
    }

    /// What a child printed last, as evidence.
    pub fn last_words(&self) -> String {
        let Wire::Pipe(pipe) = &self.wire else { return String::new() };
        let strays = pipe.strays.lock().make_contiguous().join("\n");
        format!("{strays}\n{}", pipe.process.stderr_tail()).trim().to_owned()
    }

    async fn feed(self: Arc<Self>, stdin: ChildStdin) {
        let Wire::Pipe(pipe) = &self.wire else { return };
        tokio::select! {
            () = pipe.write(stdin, self.closed()) => {}
            () = async { self.closed().await; sleep(FLUSH).await } => {}
        }
    }

    /// Reads until the child or the connection ends, then ends the other.
    async fn attend(self: Arc<Self>, stdout: ChildStdout) {
        let Wire::Pipe(pipe) = &self.wire else { return };
        let mut reading = pin!(self.read(pipe, stdout));
        let exit = tokio::select! {
            biased;
            outcome = &mut reading => match outcome {
                Ok(()) => Ok(timeout(SETTLE, pipe.process.exited()).await.ok()),
                Err(failure) => Err(failure),
            },
            exit = pipe.process.exited() => {
                let _ = timeout(SETTLE, reading).await;
                Ok(Some(exit))
            }
            () = self.closed() => Err(stopping()),
        };
        let stage = if self.hello.get().is_some() { Stage::Call } else { Stage::Start };
        let failure = exit.map_or_else(|failure| failure, |exit| diagnose::exited(stage, exit));
        if !self.closed.is_cancelled() {
            self.journal().note(&failure.message);
            self.close(failure.with_output(self.last_words()));
        }
        pipe.process.stop().await;
    }

    async fn read(self: &Arc<Self>, pipe: &Pipe, stdout: ChildStdout) -> Result<(), Failure> {
        let newline = || b"\n".to_vec();
        let codec =
            AnyDelimiterCodec::new_with_max_length(newline(), newline(), limits::MESSAGE_BYTES);
        let mut lines = FramedRead::new(stdout, codec);
        let mut lines_without_message = 0;
        while let Some(line) = lines.next().await {
            let line = match line {
                Ok(line) => line,
                // Whose answer it is cannot be known, so every call in flight is told.
                Err(AnyDelimiterCodecError::MaxChunkLengthExceeded) => {
                    return Err(diagnose::too_large(self.stage()));
                }
                Err(AnyDelimiterCodecError::Io(_)) => break,
            };
            lines_without_message += 1;
            split_line(&String::from_utf8_lossy(&line), |piece| match piece {
                Piece::Message(text, message) => {
                    lines_without_message = 0;
                    self.receive(text, message, None);
                }
                Piece::Stray(text) => self.on_stray(pipe, text),
            });
            if line.len() > BUFFER_BYTES {
                *lines.read_buffer_mut() = lines.read_buffer()[..].into();
            }
            if lines_without_message == STRAY_BURST {
                lines_without_message = 0;
                sleep(STRAY_PAUSE).await;
            }
            tokio::task::coop::consume_budget().await;
        }
        Ok(())
    }

    fn on_stray(&self, pipe: &Pipe, text: &str) {
        let text = self.journal().masks.credentials.text(text);
        push_latest(&mut pipe.strays.lock(), clip(&text, STRAY_BYTES), STRAY_LINES);
        self.journal().log(LogSource::Stderr, &text);
    }
}
