//! Running the user's own programs.

use std::io::{IsTerminal, Read, Write};
use std::process::{Child, ChildStderr, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use poolctl_base::diagnostic::{Diagnostic, Error, Result};
use poolctl_base::text;

/// A program that has said something, and then nothing for this long, may be waiting for an answer.
const PAUSE: Duration = Duration::from_millis(300);

pub fn start(command: &mut Command) -> Result<Child> {
    command.spawn().map_err(|error| unrunnable(command, &error))
}

/// Whether a program of this name is on the path.
pub fn exists(name: &str) -> bool {
    let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(&file).is_file())
}

/// What a program prints, or an error with what it said.
pub fn output(command: &mut Command) -> Result<Vec<u8>> {
    let done = command.stdin(Stdio::null()).output().map_err(|error| unrunnable(command, &error))?;
    if done.status.success() { Ok(done.stdout) } else { Err(failed(command, done.status, &done.stderr)) }
}

/// As [`output`], for a program that may have to log the user in. It gets the terminal's input,
/// and what it says is passed on, except for the last words of a failure, which become the error.
pub fn output_with_prompts(command: &mut Command) -> Result<Vec<u8>> {
    // Piped input is poolctl's own: values, or a manifest.
    let input = if std::io::stdin().is_terminal() { Stdio::inherit() } else { Stdio::null() };
    let mut child = start(command.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped()))?;
    let stderr = child.stderr.take().expect("it is piped");
    let (done, said) = std::thread::scope(|scope| {
        let listener = scope.spawn(|| listen(stderr));
        (child.wait_with_output(), listener.join().unwrap_or_default())
    });
    let done = done.map_err(|error| unrunnable(command, &error))?;
    if !done.status.success() {
        return Err(failed(command, done.status, &said.all));
    }
    pass_on(&said.all[said.passed_on..]);
    Ok(done.stdout)
}

/// What a program has written to standard error.
#[derive(Default)]
struct Said {
    all: Vec<u8>,
    /// How many of its bytes the user has seen.
    passed_on: usize,
}

/// Collects what a program says, and passes it on at each pause.
fn listen(mut stderr: ChildStderr) -> Said {
    let (sender, pieces) = mpsc::channel();
    std::thread::spawn(move || {
        let mut buffer = [0; 4096];
        while let Ok(length @ 1..) = stderr.read(&mut buffer) {
            let _ = sender.send(buffer[..length].to_vec());
        }
    });
    let mut said = Said::default();
    loop {
        match pieces.recv_timeout(PAUSE) {
            Ok(piece) => said.all.extend(piece),
            Err(RecvTimeoutError::Timeout) => {
                pass_on(&said.all[said.passed_on..]);
                said.passed_on = said.all.len();
            }
            Err(RecvTimeoutError::Disconnected) => return said,
        }
    }
}

fn pass_on(said: &[u8]) {
    let _ = std::io::stderr().write_all(said);
}

fn unrunnable(command: &Command, error: &std::io::Error) -> Error {
    let program = command.get_program().to_string_lossy();
    Diagnostic::error(format!("cannot run {program}: {error}")).help("install it, and put it on PATH").into()
}

fn failed(command: &Command, status: ExitStatus, said: &[u8]) -> Error {
    let said = String::from_utf8_lossy(said);
    // kubectl logs each retry before the line that matters.
    let said = text::join(said.lines().filter(|line| !line.contains("Unhandled Error")).take(10), " ");
    Diagnostic::error(format!("{} failed ({status}): {}", command.get_program().to_string_lossy(), said.trim())).into()
}
