//! Command lines, behind whatever prompt.

use alloc::vec::Vec;

/// The longest name that DNS allows.
const MAX_HOST_LEN: usize = 253;

/// One program's part of a command line.
pub(super) struct Call<'a> {
    pub(super) host: Option<&'a str>,
    /// The network namespace, after `ip netns exec`.
    pub(super) namespace: Option<&'a str>,
    pub(super) args: Vec<&'a str>,
}

impl<'a> Call<'a> {
    /// The first mention of one of `programs`. The caller tells a command from prose by its `args`.
    pub(super) fn find(text: &'a str, programs: &[&str]) -> Option<Self> {
        let words = || text.split_whitespace().map(|word| word.trim_matches(['`', '\'', '"', ':']));
        let position = words().position(|word| {
            let name = word.rsplit(['/', '#', '$', '>', '(']).next().unwrap_or(word);
            programs.iter().any(|program| name.eq_ignore_ascii_case(program))
        })?;

        let mut args = Vec::new();
        for word in words().skip(position + 1).take_while(|word| !word.starts_with("2>")) {
            let end = word.find(['|', ';', '&', '>', '#', ')']);
            args.extend(Some(&word[..end.unwrap_or(word.len())]).filter(|arg| !arg.is_empty()));
            if end.is_some() {
                break;
            }
        }

        let before = || words().take(position + 1);
        let remote = before().skip_while(|&word| word != "ssh").nth(1);
        let login = remote
            .filter(|word| !word.starts_with('-'))
            .or_else(|| before().filter(|word| word.contains('@')).last())
            .or_else(|| bare_prompt(before()));
        let host = login
            .and_then(|login| login.rsplit('@').next()?.split([':', ']', '#', '$', '>']).next())
            .filter(|host| (1..=MAX_HOST_LEN).contains(&host.len()));
        let namespace = before().skip_while(|&word| word != "netns").nth(2);
        Some(Self { host, namespace, args })
    }

    pub(super) fn has(&self, names: &[&str]) -> bool {
        self.args.iter().any(|arg| is_option(arg, names))
    }

    /// The value in `-p 1`, `--port 1` or `--port=1`.
    pub(super) fn value(&self, names: &[&str]) -> Option<&'a str> {
        self.args.iter().enumerate().find_map(|(index, arg)| match arg.split_once('=') {
            Some((name, value)) => is_option(name, names).then_some(value),
            None => self.args.get(index + 1).copied().filter(|_| is_option(arg, names)),
        })
    }
}

/// The start of a prompt with no user in it, such as `sw1:~#`, `sw1 ~ #` or `[sw1 ~]$`.
fn bare_prompt<'a>(mut words: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let first = words.next()?.trim_start_matches('[');
    let has_end =
        [first].into_iter().chain(words.take(2)).any(|word| word.contains(['#', '$', '>']));
    (has_end && first.starts_with(|c: char| c.is_ascii_alphanumeric())).then_some(first)
}

/// Word processors turn hyphens into dashes.
pub(super) fn is_option(arg: &str, names: &[&str]) -> bool {
    let name = arg.trim_start_matches(['-', '\u{2013}', '\u{2014}']);
    name != arg && names.iter().any(|known| name.eq_ignore_ascii_case(known))
}
