//! A Criterion profiler hook that makes each benchmark a region for `fg-record --regions`.
//! Criterion calls it only when run with `--profile-time SECONDS`.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::{env, fs, process};

use criterion::profiler::Profiler;

/// Pass it to `Criterion::with_profiler`. It does nothing unless fg-record is listening.
pub struct Regions;

impl Profiler for Regions {
    fn start_profiling(&mut self, benchmark_id: &str, _: &Path) {
        tell(&format!("begin {}", benchmark_id.replace('\n', " ")));
    }

    fn stop_profiling(&mut self, _: &str, _: &Path) {
        tell("end");
    }
}

fn tell(message: &str) {
    let Some(mut socket) = env::var_os("FG_REGIONS") else {
        return;
    };
    socket.push(".socket");
    if let Err(error) = send(Path::new(&socket), message) {
        eprintln!("cannot tell fg-record \"{message}\": {error}");
    }
}

/// The line has no time, so this waits until the recorder has read it and hung up.
fn send(socket: &Path, message: &str) -> io::Result<()> {
    let thread = fs::read_link("/proc/thread-self")?;
    let tid = thread.file_name().unwrap_or_default().to_string_lossy();
    let mut recorder = UnixStream::connect(socket)?;

    recorder.write_all(format!("pid={} tid={tid} {message}\n", process::id()).as_bytes())?;
    recorder.read_to_end(&mut Vec::new())?;
    Ok(())
}
