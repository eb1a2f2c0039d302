//! Running the user's own programs, each call within a time limit.

use std::io::{self, ErrorKind, IsTerminal, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use poolctl_base::diagnostic::{Diagnostic, Error, Result};
use poolctl_base::{duration, secrecy, text};

/// A program that has said something, and then nothing for this long, may be waiting for an answer.
const PAUSE: Duration = Duration::from_millis(300);
const USUAL_LIMIT: Duration = Duration::from_secs(120);
const LIMIT_VARIABLE: &str = "POOLCTL_TIMEOUT";

/// A program that runs. It is ended when this is dropped.
pub struct Running {
    name: String,
    child: Child,
    pieces: Receiver<Piece>,
    limit: Duration,
    asked_at: Instant,
    /// Standard output that has come, and has not been read.
    printed: io::Cursor<Vec<u8>>,
    /// All of standard error, and how many of its bytes the user has seen.
    said: Vec<u8>,
    passed_on: usize,
    may_prompt: bool,
}

/// Some bytes of standard output, or of standard error.
enum Piece {
    Printed(Vec<u8>),
    Said(Vec<u8>),
}

/// Whether a program of this name is on the path.
pub fn exists(name: &str) -> bool {
    let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(&file).is_file())
}

/// What a program prints, or an error with what it said.
pub fn output(command: &mut Command) -> Result<Vec<u8>> {
    Running::start(command.stdin(Stdio::null()))?.finish()
}

/// As [`output`], for a program that may have to log the user in. It gets the terminal's input,
/// and what it says is passed on, except for the last words of a failure, which become the error.
pub fn output_with_prompts(command: &mut Command) -> Result<Vec<u8>> {
    // Piped input is poolctl's own: values, or a manifest.
    let input = if io::stdin().is_terminal() { Stdio::inherit() } else { Stdio::null() };
    let mut running = Running::start(command.stdin(input))?;
    running.may_prompt = true;
    let printed = running.finish()?;
    running.pass_on();
    Ok(printed)
}

fn time_limit() -> Result<Duration> {
    let Some(written) = std::env::var(LIMIT_VARIABLE).ok().filter(|text| !text.is_empty()) else {
        return Ok(USUAL_LIMIT);
    };
    duration::seconds(&written).and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).ok_or_else(|| {
        let error =
            Diagnostic::error(format!("{LIMIT_VARIABLE} is \"{}\", which is no duration", text::brief(&written)));
        error.help("write it with a unit, such as 90s or 10m").into()
    })
}

impl Running {
    pub fn start(command: &mut Command) -> Result<Self> {
        let (name, limit) = (command.get_program().to_string_lossy().into_owned(), time_limit()?);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(|error| {
            Diagnostic::error(format!("cannot run {name}: {error}")).help("install it, and put it on PATH")
        })?;
        let (sender, pieces) = mpsc::channel();
        forward(child.stdout.take().expect("it is piped"), Piece::Printed, sender.clone());
        forward(child.stderr.take().expect("it is piped"), Piece::Said, sender);
        let (printed, said, asked_at) = (io::Cursor::default(), Vec::new(), Instant::now());
        Ok(Self { name, child, pieces, limit, asked_at, printed, said, passed_on: 0, may_prompt: false })
    }

    /// Writes to its standard input. The time limit starts anew for the answer.
    pub fn ask(&mut self, question: &str) -> io::Result<()> {
        let input = self.child.stdin.as_mut().ok_or(ErrorKind::BrokenPipe)?;
        self.asked_at = Instant::now();
        input.write_all(question.as_bytes())
    }

    /// The rest of what it prints, once it has ended well.
    pub fn finish(&mut self) -> Result<Vec<u8>> {
        self.child.stdin = None;
        let mut printed = Vec::new();
        match self.read_to_end(&mut printed).and_then(|_| self.wait()) {
            Ok(status) if status.success() => Ok(printed),
            Ok(status) => {
                Err(Diagnostic::error(format!("{} failed ({status}): {}", self.name, self.last_words())).into())
            }
            Err(error) if error.kind() == ErrorKind::TimedOut => Err(self.too_late()),
            Err(error) => Err(Diagnostic::error(format!("cannot run {}: {error}", self.name)).into()),
        }
    }

    fn time_left(&self) -> io::Result<Duration> {
        self.limit.checked_sub(self.asked_at.elapsed()).ok_or(ErrorKind::TimedOut.into())
    }

    /// It has closed its output by now, so it has almost always ended.
    fn wait(&mut self) -> io::Result<ExitStatus> {
        let mut nap = Duration::from_micros(50);
        loop {
            if let Some(status) = self.child.try_wait()? {
                return Ok(status);
            }
            std::thread::sleep(nap.min(self.time_left()?));
            nap = PAUSE.min(nap * 2);
        }
    }

    fn pass_on(&mut self) {
        let said = &self.said[self.passed_on..];
        self.passed_on = self.said.len();
        // Whoever logs in must see the prompt as it is, with its link. A log must not.
        let _ = match io::stderr().is_terminal() {
            true => io::stderr().write_all(said),
            false => {
                let masked = secrecy::mask(String::from_utf8_lossy(said).into_owned());
                io::stderr().write_all(text::inert(&text::visible(&masked)).as_bytes())
            }
        };
    }

    fn last_words(&self) -> String {
        let said = String::from_utf8_lossy(&self.said);
        // kubectl logs each retry before the line that matters.
        let said = secrecy::mask(text::join(said.lines().filter(|line| !line.contains("Unhandled Error")), "\n"));
        text::join(said.lines().take(10), " ").trim().to_owned()
    }

    fn too_late(&self) -> Error {
        let (limit, said) = (duration::format(self.limit.as_nanos() as i64), self.last_words());
        let error = Diagnostic::error(format!("{} did not answer within the limit of {limit}", self.name));
        let error = error.maybe_help((!said.is_empty()).then(|| format!("it said: {said}")));
        error.help(format!("if it needs longer, set {LIMIT_VARIABLE}, as in {LIMIT_VARIABLE}=10m")).into()
    }
}

/// Reads its standard output, and fails once the time is up.
impl Read for Running {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.printed.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            match self.pieces.recv_timeout(PAUSE.min(self.time_left()?)) {
                Ok(Piece::Printed(bytes)) => self.printed = io::Cursor::new(bytes),
                Ok(Piece::Said(bytes)) => self.said.extend(bytes),
                Err(RecvTimeoutError::Timeout) if self.may_prompt => self.pass_on(),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
            }
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A pipe cannot be read with a time limit, and a channel can.
fn forward(mut pipe: impl Read + Send + 'static, piece: fn(Vec<u8>) -> Piece, sender: Sender<Piece>) {
    std::thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(length @ 1..) = pipe.read(&mut buffer) {
            if sender.send(piece(buffer[..length].to_vec())).is_err() {
                return;
            }
        }
    });
}
