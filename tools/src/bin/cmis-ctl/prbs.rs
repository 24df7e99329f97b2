//! A test with a pseudo-random pattern.

use std::io::Write;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use cmis::paged::{Pattern, Selector, Side};
use cmis::poller::{Engine, Lanes, ManageError, Output};
use scaleup_tools::cli;

use crate::session::Session;
use crate::values::{self, LaneList};

/// The time for a generator's signal to reach the checker, and for that to lock to it.
const SETTLING_TIME: Duration = Duration::from_secs(2);

#[derive(Debug, clap::Args)]
pub struct Args {
    /// prbs7, 9, 13, 15, 23 or 31, with a q for PAM4, or ssprq
    #[arg(long, default_value = "prbs31q", value_parser = values::pattern)]
    pattern: Pattern,
    /// Which side of the module to test
    #[arg(long, default_value = "media", ignore_case = true)]
    side: Which,
    /// Such as 1-4 or 1,3 [default: all]
    #[arg(long, value_parser = values::lanes)]
    lanes: Option<LaneList>,
    /// How long to test. Ctrl-C ends it early.
    #[arg(long, default_value = "10s", value_parser = cli::timeout)]
    duration: Duration,
    /// Only send the pattern, for the other end to check
    #[arg(long, conflicts_with = "check_only")]
    send_only: bool,
    /// Only check a pattern that the other end sends
    #[arg(long)]
    check_only: bool,
    /// Only stop the tests that were left running, on both sides
    #[arg(long, conflicts_with_all = ["pattern", "duration", "side", "send_only", "check_only"])]
    stop: bool,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Which {
    /// Towards the fibre
    Media,
    /// Towards the host
    Host,
}

impl Args {
    fn side(&self) -> Side {
        match self.side {
            Which::Media => Side::Media,
            Which::Host => Side::Host,
        }
    }

    fn engines(&self) -> impl Iterator<Item = Engine> {
        let generator = (!self.check_only).then_some(Engine::Generator(self.side()));
        generator.into_iter().chain((!self.send_only).then_some(Engine::Checker(self.side())))
    }
}

pub fn run(out: &mut impl Write, session: &mut Session, args: &Args) -> Result<()> {
    ensure!(session.cmis()?.loopbacks().is_ok(), "the module has no test patterns");
    let banks = LaneList::banks(args.lanes.as_ref(), session.module()?)?;
    if args.stop {
        stop(session, args, &banks)?;
        return Ok(writeln!(out, "stopped")?);
    }
    session.confirm("interrupts traffic")?;
    session.catch_signals()?;
    let counted = test(session, args, &banks);
    let stopped =
        stop(session, args, &banks).context("the pattern may still be on; try `prbs --stop`");
    let rows = match counted {
        Ok(rows) => rows,
        Err(error) => {
            stopped.unwrap_or_else(|error| cli::note(format_args!("{error:#}")));
            return Err(error);
        }
    };
    if args.send_only {
        writeln!(out, "the pattern was sent, and is now off")?;
    } else {
        writeln!(out, "lane  {:>14}  {:>9}  BER", "errors", "bits")?;
        rows.iter().try_for_each(|row| writeln!(out, "{}", row.text))?;
    }
    stopped?;
    let failed = rows.iter().filter(|row| !row.has_pattern).count();
    ensure!(failed == 0, "{failed} of {} lanes did not keep the pattern", rows.len());
    Ok(())
}

struct Row {
    text: String,
    has_pattern: bool,
}

fn test(session: &mut Session, args: &Args, banks: &[Lanes]) -> Result<Vec<Row>> {
    for engine in args.engines() {
        let role = if let Engine::Generator(_) = engine { "send" } else { "check" };
        for &lanes in banks {
            let started =
                session.manage(|poller| poller.set_pattern(engine, lanes, Some(args.pattern)));
            started.with_context(|| {
                format!("cannot {role} that pattern on that side and those lanes")
            })?;
        }
        if role == "send" && !args.send_only {
            session.pause(SETTLING_TIME)?;
        }
    }
    session.pause(args.duration)?;
    let mut rows = Vec::new();
    for lanes in banks.iter().filter(|_| !args.send_only) {
        session.manage(|poller| poller.freeze_pattern_counts(lanes.bank))?;
    }
    for lanes in banks.iter().filter(|_| !args.send_only) {
        for index in (0..8).filter(|index| lanes.mask >> index & 1 == 1) {
            let lane = 8 * usize::from(lanes.bank) + index;
            if args.side() == Side::Host || session.module()?.lane(lane).exists {
                rows.push(read_lane(session, args.side(), lane)?);
            }
        }
    }
    Ok(rows)
}

fn select(session: &mut Session, lane: usize, selector: Selector) -> Result<()> {
    session.cage.poller_mut().read_diagnostics_of((lane / 8) as u8, selector)?;
    session.outcome(|_, output| (output == Some(Output::Diagnostics)).then_some(()))
}

/// Some modules have counts, and some only a BER.
fn read_lane(session: &mut Session, side: Side, lane: usize) -> Result<Row> {
    let row = |errors: &str, bits: &str, ber: &str, has_pattern| Row {
        text: format!("{:<4}  {errors:>14}  {bits:>9}  {ber}", lane + 1),
        has_pattern,
    };
    select(session, lane, Selector::Counts { side, upper_lanes: lane % 8 >= 4 })?;
    if let Ok(counts) = session.cmis()?.pattern_counts(side, lane) {
        let bits = counts.bits as f64;
        let ber = match counts.errors {
            _ if counts.lost_sync => "lost the pattern".into(),
            _ if counts.bits == 0 => "no pattern".into(),
            // With no error in n bits, the BER is under 3/n at 95% confidence.
            0 => format!("under {:.1e}", 3.0 / bits),
            errors => format!("{:.2e}", errors as f64 / bits),
        };
        return Ok(row(
            &counts.errors.to_string(),
            &format!("{bits:.2e}"),
            &ber,
            !counts.lost_sync && counts.bits > 0,
        ));
    }
    select(session, lane, Selector::PatternBer)?;
    Ok(match session.cmis()?.pattern_ber(side, lane) {
        Ok(ber) => row("-", "-", &format!("{ber:.2e}"), true),
        Err(cmis::Missing::Invalid) => row("-", "-", "no pattern", false),
        Err(missing) => row("-", "-", &missing.to_string(), false),
    })
}

/// It tries every engine, whatever becomes of the others.
fn stop(session: &mut Session, args: &Args, banks: &[Lanes]) -> Result<()> {
    let mut outcome = Ok(());
    let all = [Side::Host, Side::Media]
        .into_iter()
        .flat_map(|side| [Engine::Checker(side), Engine::Generator(side)]);
    for engine in all.filter(|&engine| args.stop || args.engines().any(|used| used == engine)) {
        for &lanes in banks {
            match session.manage(|poller| poller.set_pattern(engine, lanes, None)) {
                // What is refused in this way was never started by this tool.
                Err(error)
                    if matches!(
                        error.downcast_ref(),
                        Some(ManageError::NotSupported | ManageError::OutOfRange)
                    ) => {}
                Err(error)
                    if !args.stop && error.downcast_ref() == Some(&ManageError::AllLanesOnly) => {}
                result => outcome = outcome.and(result),
            }
        }
    }
    outcome
}
