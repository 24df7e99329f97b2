//! What holds of a line in any format.

use regex_lite::Regex;
use scaleup_tools::regex;

/// Room for all of a port's counters on one line.
pub const MAX_LINE_LEN: usize = 64 << 10;

/// The line without a `# comment`.
pub fn uncommented(line: &str) -> &str {
    let is_gap = |c: Option<char>| c.is_none_or(char::is_whitespace);
    let starts = |&at: &usize| {
        is_gap(line[..at].chars().next_back()) && is_gap(line[at + 1..].chars().next())
    };
    line.match_indices('#').map(|(at, _)| at).find(starts).map_or(line, |at| &line[..at])
}

/// Whether the line is empty, or only a table's rule.
pub fn is_blank(line: &str) -> bool {
    line.chars().all(|c| c.is_whitespace() || "-=+|`,;:[]{}\"".contains(c))
}

/// A shell's prompt at the start of a line. One of its two groups is the host.
pub fn prompt() -> &'static Regex {
    regex!(r"^\[?(?:[\w.-]+@([\w.-]+)[^$#>]*[$#>]|([\w.-]+)#)")
}
