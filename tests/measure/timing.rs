//! The wall time and peak memory of whole processes.

use std::process::Stdio;
use std::time::Instant;

use crate::support::Dir;

#[derive(Clone, Copy)]
pub struct Cost {
    pub milliseconds: f64,
    pub mebibytes: f64,
}

/// The median of `runs` runs of each command line. They take turns, so that noise hits all alike.
pub fn measure<const N: usize>(dir: &Dir, lines: [&str; N], runs: usize) -> [Cost; N] {
    let mut times = [(); N].map(|()| Vec::new());
    for _ in 0..runs {
        for (line, times) in lines.iter().zip(&mut times) {
            let words: Vec<&str> = line.split_whitespace().collect();
            let mut command = dir.command(words[0]);
            command.args(&words[1..]).stdin(input(dir)).stdout(Stdio::null()).stderr(Stdio::null());
            let start = Instant::now();
            let status = command.status().unwrap();
            times.push(start.elapsed().as_secs_f64() * 1000.0);
            assert!(status.success(), "{line}: {}", dir.sh(line).err);
        }
    }
    std::array::from_fn(|index| {
        times[index].sort_by(f64::total_cmp);
        Cost { milliseconds: times[index][runs / 2], mebibytes: peak_memory(dir, lines[index]) }
    })
}

/// Standard input is the file `stdin`, if there is one.
fn input(dir: &Dir) -> Stdio {
    std::fs::File::open(dir.path("stdin")).map_or(Stdio::null(), Stdio::from)
}

/// GNU time forks from a small process, so its figure is not inflated by this one's memory.
fn peak_memory(dir: &Dir, line: &str) -> f64 {
    let mut command = dir.command("time");
    command.args(["-f", "%M", "-o", "peak"]).args(line.split_whitespace()).stdin(input(dir));
    assert!(command.output().expect("GNU time is needed").status.success(), "{line}");
    dir.read("peak").trim().parse::<f64>().unwrap() / 1024.0
}
