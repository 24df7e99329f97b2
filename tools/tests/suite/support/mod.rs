//! Running the tools as a user would.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

pub const TTPCAT: &str = env!("CARGO_BIN_EXE_ttpcat");
pub const CMIS_CTL: &str = env!("CARGO_BIN_EXE_cmis-ctl");
pub const CMIS_DUMP: &str = env!("CARGO_BIN_EXE_cmis-dump");
pub const LINK_EXPORTER: &str = env!("CARGO_BIN_EXE_link-exporter");
pub const LINK_SCORE: &str = env!("CARGO_BIN_EXE_link-score");
pub const TWINPATH: &str = env!("CARGO_BIN_EXE_twinpath");
pub const REFLECT: &str = env!("CARGO_BIN_EXE_reflect");
pub const PROTECTED_LINK: &str = env!("CARGO_BIN_EXE_protected-link");
pub const FABRIC: &str = env!("CARGO_BIN_EXE_fabric");
pub const FEC_TOOL: &str = env!("CARGO_BIN_EXE_fec-tool");

pub fn random_bytes(len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(7).fill(&mut bytes);
    bytes
}

/// A running command, which is killed if the test ends first.
pub struct Process(pub Child);

#[derive(Debug)]
pub struct Ended {
    pub code: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Process {
    pub fn start(command: &mut Command) -> Self {
        Self(
            command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap(),
        )
    }

    pub fn ttpcat(args: &[&str]) -> Self {
        Self::start(Command::new(TTPCAT).args(args))
    }

    /// Starts a listener on a free port, and returns its address too.
    pub fn listener(args: &[&str]) -> (Self, String) {
        let mut listener = Self::ttpcat(&[&["listen", "--bind", "127.0.0.1:0"], args].concat());
        let address = listener.await_listening();
        (listener, address)
    }

    pub fn await_listening(&mut self) -> String {
        let mut line = String::new();
        BufReader::with_capacity(1, self.0.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        line.trim().strip_prefix("listening on ").unwrap_or_else(|| panic!("{line}")).into()
    }

    /// Sends it a signal, such as `INT`.
    pub fn signal(&self, name: &str) {
        let script = format!("kill -{name} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.0.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn read(&mut self, len: usize) -> Vec<u8> {
        let mut bytes = vec![0; len];
        self.0.stdout.as_mut().unwrap().read_exact(&mut bytes).unwrap();
        bytes
    }

    /// Gives the process `input` and its end, and collects its results in the background.
    pub fn finish_with(mut self, input: &[u8]) -> JoinHandle<Ended> {
        let (mut stdin, input) = (self.0.stdin.take().unwrap(), input.to_vec());
        // A process that fails does not read it all.
        thread::spawn(move || stdin.write_all(&input));
        thread::spawn(move || self.wait())
    }

    pub fn wait(mut self) -> Ended {
        let stdout = self.0.stdout.take().map(|mut stdout| {
            thread::spawn(move || {
                let mut bytes = Vec::new();
                stdout.read_to_end(&mut bytes).unwrap();
                bytes
            })
        });
        let start = Instant::now();
        let status = loop {
            match self.0.try_wait().unwrap() {
                Some(status) => break status,
                None => thread::sleep(Duration::from_millis(5)),
            }
            assert!(start.elapsed() < Duration::from_secs(90), "it hangs");
        };
        let stdout = stdout.map(|reader| reader.join().unwrap()).unwrap_or_default();
        Ended {
            code: status.code(),
            stdout,
            stderr: std::io::read_to_string(self.0.stderr.take().unwrap()).unwrap(),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub fn ttpcat(args: &[&str], input: &[u8]) -> Ended {
    Process::ttpcat(args).finish_with(input).join().unwrap()
}

pub fn run(tool: &str, args: &str, input: &str) -> Ended {
    let process = Process::start(Command::new(tool).args(args.split_whitespace()));
    process.finish_with(input.as_bytes()).join().unwrap()
}

pub fn fec_tool(args: &str, input: &str) -> Ended {
    run(FEC_TOOL, args, input)
}

impl Ended {
    /// The output of a run that must have succeeded.
    #[track_caller]
    pub fn text(&self) -> &str {
        self.assert_success();
        str::from_utf8(&self.stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(self.text()).unwrap()
    }

    #[track_caller]
    pub fn assert_success(&self) {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
    }

    #[track_caller]
    pub fn assert_failure(&self, code: i32, cause: &str) {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        assert!(self.stderr.contains(cause) && self.stderr.lines().count() == 1, "{}", self.stderr);
    }
}
