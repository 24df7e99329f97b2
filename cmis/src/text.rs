//! Hex dumps, as tools print them and as mail leaves them.

use alloc::string::String;
use alloc::vec::Vec;

use crate::memory::PAGE_LEN;
use crate::{Image, Memory, Page, Spec};

/// Past the last page of 32 banks.
const MAX_OFFSET: usize = (1 + 32 * 256) * PAGE_LEN;
/// With `*` rows, a short text can stand for far more than any module holds.
const MAX_BYTES: usize = 4 * MAX_OFFSET;
const ROW_LEN: usize = 16;

/// Why text is not a dump of one module. Lines count from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is a line's number")]
pub enum TextError {
    /// No line is a row of a known layout.
    #[error("no rows of hex, as ethtool, sfputil, hexdump -C, xxd or i2cdump print them")]
    NoRows,
    /// Rows start in an upper page, and nothing says which.
    #[error(
        "line {line}: these bytes are of an upper page, but no heading such as `Upper page 11h` says which"
    )]
    UnknownPage { line: usize },
    /// A row is mistyped, or has more or fewer bytes than the next one's offset implies.
    #[error("line {line}: the row has a byte too few or too many, or a mistyped one")]
    BadRow { line: usize },
    /// The identity appears twice, and differs.
    #[error("line {line}: a second module starts here; give one at a time")]
    SecondModule { line: usize },
    /// Plain `hexdump` swaps each pair of bytes on most machines.
    #[error("line {line}: 16-bit words have no certain byte order; use hexdump -C")]
    Words { line: usize },
    /// The offsets go beyond any module.
    #[error("line {line}: more bytes than any module has")]
    TooLarge { line: usize },
}

impl Image {
    /// Reads the output of `ethtool -m DEV hex on`, `sfputil show eeprom-hexdump`, `hexdump -C`,
    /// `xxd` or `i2cdump`, or of several runs of them on one module. Other lines, and the `>` of
    /// quoted mail, are passed over. Where a byte is given twice, the first stands.
    ///
    /// Headings and command lines say which page follows. `page` is for rows that start in an upper
    /// page with neither.
    ///
    /// # Errors
    /// See [`TextError`].
    pub fn from_text(text: &str, page: Option<u8>) -> Result<Self, TextError> {
        let mut reader = Reader { default_page: page, ..Reader::default() };
        for (index, line) in text.lines().flat_map(|line| line.split('\r')).enumerate() {
            reader.line = index + 1;
            let line =
                line.trim_start_matches(|c: char| c.is_whitespace() || ">`\u{feff}".contains(c));
            reader.take(line.trim_end())?;
        }
        let mut image = reader.image;
        let page_0 = image.0.get(&Page::upper(0)).copied();
        let page_0 = page_0.as_ref().and_then(|sheet| sheet.get(0..PAGE_LEN));
        image.0.retain(|page, sheet| {
            !sheet.get(0..PAGE_LEN).is_some_and(|bytes| page.is_filler(bytes, page_0))
        });
        match reader.spoilt_row {
            _ if reader.total == 0 => Err(TextError::NoRows),
            Some(line) => Err(TextError::BadRow { line }),
            None => Ok(image),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tool {
    Ethtool,
    I2cdump,
    Other,
}

struct Row {
    tool: Tool,
    offset: usize,
    /// `None` where i2cdump could not read.
    bytes: Vec<Option<u8>>,
}

impl Row {
    /// Whether it starts with a number and has most of a row's hex, and is no ruler of columns.
    fn resembles(line: &str) -> bool {
        let words = || line.split_whitespace();
        let is_hex = |word: &&str| word.bytes().all(|digit| digit.is_ascii_hexdigit());
        let groups = words().filter(is_hex).map(str::len).filter(|len| matches!(len, 2 | 4));
        words().next().is_some_and(|label| label.contains(|c: char| c.is_ascii_digit()))
            && groups.sum::<usize>() >= 2 * (ROW_LEN - 2)
            && !words().take(4).eq(["00", "01", "02", "03"])
    }

    fn parse(line: &str) -> Option<Self> {
        let (label, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let (digits, has_colon) =
            label.strip_suffix(':').map_or((label, false), |digits| (digits, true));
        let (tool, digits) = match (digits.get(..2), digits.len(), has_colon) {
            (Some("0x" | "0X"), _, true) => (Tool::Ethtool, &digits[2..]),
            (_, 2, true) => (Tool::I2cdump, digits),
            (_, 7 | 8, true) | (_, 8, false) => (Tool::Other, digits),
            _ => return None,
        };
        let offset = usize::from_str_radix(digits, 16).ok()?;
        // Two spaces end xxd's hex. The text after them may look like more.
        let rest = rest.trim_start();
        let hex = if tool == Tool::Other && has_colon { rest.split("  ").next()? } else { rest };
        let mut bytes = Vec::new();
        for word in hex.split_whitespace().take(4 * ROW_LEN) {
            let pairs = word
                .as_bytes()
                .chunks(2)
                .map(|pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok());
            let is_hex =
                word.len().is_multiple_of(2) && word.bytes().all(|digit| digit.is_ascii_hexdigit());
            // The text column of i2cdump, or of xxd in mail, can look like hex.
            if bytes.len() >= ROW_LEN && tool != Tool::Ethtool && has_colon {
                break;
            } else if is_hex && (word.len() == 2 || tool == Tool::Other && has_colon) {
                bytes.extend(pairs);
            } else if tool == Tool::I2cdump && word.eq_ignore_ascii_case("xx") {
                bytes.push(None);
            } else {
                break;
            }
        }
        // A date or a time of day must not pass for a row.
        let is_row = match tool {
            Tool::Ethtool => true,
            Tool::I2cdump => offset.is_multiple_of(ROW_LEN) && bytes.len() > 2,
            Tool::Other => offset.is_multiple_of(ROW_LEN),
        };
        (is_row && (!bytes.is_empty() || rest.is_empty() && !has_colon)).then_some(Self {
            tool,
            offset,
            bytes,
        })
    }
}

#[derive(Default)]
struct Reader {
    image: Image,
    default_page: Option<u8>,
    line: usize,
    total: usize,
    /// The first line that looks like a row and is next to one, but is none.
    spoilt_row: Option<usize>,
    /// The last line that was not empty.
    above: Above,
    /// What the last heading said.
    heading: Heading,
    /// The last row since then, and its line.
    last: Option<(Row, usize)>,
    /// Its run of rows began in the lower page.
    from_lower: bool,
    repeats: bool,
    /// Byte 127 of this run.
    selected: Option<u8>,
    /// The port that sfputil has named.
    port: Option<String>,
}

#[derive(Default, Clone, Copy)]
enum Above {
    Row,
    NearlyRow(usize),
    #[default]
    Other,
}

#[derive(Default, Clone, Copy, PartialEq, Eq)]
struct Heading {
    page: Option<u8>,
    bank: u8,
    is_a2: bool,
    /// A command line speaks only for its own tool's rows.
    tool: Option<Tool>,
}

impl Heading {
    /// From `Upper page 11h`, `A2h dump`, `i2cdump -y 3 0x51` or `ethtool -m eth0 page 17 bank 1`.
    fn parse(line: &str) -> Option<Self> {
        let line = line.to_ascii_lowercase();
        let words =
            || line.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let has = |wanted: &str| words().any(|word| word == wanted);
        let number_after = |key: &str| {
            let word = words().skip_while(|&word| word != key).nth(1)?;
            let digits = word.trim_start_matches("0x").trim_end_matches('h');
            u8::from_str_radix(digits, if digits == word { 10 } else { 16 }).ok()
        };
        // Prose mentions pages and tools too, so a heading must have no other words.
        let is_known = |word: &&str| {
            let known = "lower upper page bank dump bytes m module info eeprom hex raw on off offset length i2c y f b a0h a2h";
            word.starts_with(|c: char| c.is_ascii_digit())
                || known.split(' ').any(|known| known == *word)
        };
        let others_after = |start: &str| {
            words().skip_while(|&word| word != start).skip(1).filter(|word| !is_known(word)).count()
        };
        let tool = match () {
            () if has("ethtool") && others_after("ethtool") <= 1 => Some(Tool::Ethtool),
            () if has("i2cdump") && others_after("i2cdump") <= 1 => Some(Tool::I2cdump),
            () if words().all(|word| is_known(&word))
                && (has("page") || has("a0h") || has("a2h")) =>
            {
                None
            }
            () => return None,
        };

        Some(Self {
            page: number_after("page").filter(|_| !has("lower")),
            bank: number_after("bank").unwrap_or(0),
            is_a2: has("0x51") || has("a2h"),
            tool,
        })
    }
}

impl Reader {
    fn take(&mut self, line: &str) -> Result<(), TextError> {
        let row = Row::parse(line);
        self.look_for_spoilt_row(line, row.is_some());
        if let Some(row) = row {
            return self.take_row(row);
        }
        let is_words = |len| line.split_whitespace().nth(len).is_some_and(|word| word.len() == 4);
        if line.starts_with("0000000 ") && is_words(1) && is_words(8) {
            return Err(TextError::Words { line: self.line });
        }
        if let Some(heading) = Heading::parse(line) {
            (self.heading, self.last, self.from_lower) = (heading, None, false);
        }
        if let Some(port) =
            line.split_once("hexdump for port ").and_then(|(_, rest)| rest.split(' ').next())
            && self.port.get_or_insert_with(|| port.into()) != port
        {
            return Err(TextError::SecondModule { line: self.line });
        }
        // ethtool's column names start another run.
        if line.starts_with("Offset") && self.last.take().is_some() {
            (self.heading, self.from_lower) = (Heading::default(), false);
        }
        self.repeats |= line == "*";
        Ok(())
    }

    fn look_for_spoilt_row(&mut self, line: &str, is_row: bool) {
        let this = match () {
            () if line.is_empty() => return,
            () if is_row => Above::Row,
            () if Row::resembles(line) => Above::NearlyRow(self.line),
            () => Above::Other,
        };
        if let (Above::Row, Above::NearlyRow(line)) | (Above::NearlyRow(line), Above::Row) =
            (core::mem::replace(&mut self.above, this), this)
        {
            self.spoilt_row.get_or_insert(line);
        }
    }

    fn take_row(&mut self, row: Row) -> Result<(), TextError> {
        if row.offset + row.bytes.len() > MAX_OFFSET {
            return Err(TextError::TooLarge { line: self.line });
        }
        if self.heading.tool.is_some_and(|tool| tool != row.tool) {
            self.heading = Heading::default();
        }
        match self.last.take() {
            Some((last, _)) if row.offset <= last.offset || row.tool != last.tool => {
                // Another run, with no heading. An SFP's second is its A2h, if it is not the same.
                let differs = row.offset == 0
                    && self.image.bytes(Page::Lower, 0, 1).map(|id| id[0])
                        != row.bytes.first().copied().flatten();
                let is_a2 = differs && self.spec() == Some(Spec::Sff8472);
                (self.heading, self.from_lower) = (Heading { is_a2, ..Heading::default() }, false);
            }
            Some((last, line))
                if last.bytes.len() != ROW_LEN && row.offset == last.offset + ROW_LEN =>
            {
                return Err(TextError::BadRow { line });
            }
            Some((last, _)) if self.repeats => {
                for offset in (last.offset..row.offset).step_by(ROW_LEN).skip(1) {
                    self.store(&last, offset)?;
                }
            }
            _ => {}
        }
        self.from_lower |= row.offset < PAGE_LEN && !row.bytes.is_empty();
        self.store(&row, row.offset)?;
        (self.last, self.repeats) =
            (Some((row, self.line)).filter(|(row, _)| !row.bytes.is_empty()), false);
        Ok(())
    }

    fn store(&mut self, row: &Row, start: usize) -> Result<(), TextError> {
        self.total += row.bytes.len();
        if self.total > MAX_BYTES {
            return Err(TextError::TooLarge { line: self.line });
        }
        for (offset, byte) in (start..).zip(&row.bytes) {
            let (Some(page), &Some(byte)) = (self.page_of(row.tool, offset)?, byte) else {
                continue;
            };
            if page == Page::Lower && offset == 127 {
                self.selected = Some(byte);
            }
            let is_identity = match self.spec() {
                Some(Spec::Sff8472) => page == Page::Lower && offset < 96,
                _ => page == Page::upper(0) && offset < 222 || page == Page::Lower && offset < 2,
            };
            let (sheet, index) = (self.image.sheet(page), offset % PAGE_LEN);
            match sheet.get(index..index + 1) {
                None => sheet.set(index, &[byte]),
                Some(known) if is_identity && known != [byte] => {
                    return Err(TextError::SecondModule { line: self.line });
                }
                Some(_) => {}
            }
        }
        Ok(())
    }

    /// `None` for bytes that nothing here decodes, or whose place is not certain.
    fn page_of(&self, tool: Tool, offset: usize) -> Result<Option<Page>, TextError> {
        let (Heading { page, bank, is_a2, .. }, spec) = (self.heading, self.spec());
        let is_sfp = spec == Some(Spec::Sff8472);
        Ok(match offset / PAGE_LEN {
            index if is_a2 => (index == 0).then_some(Page::A2),
            0 => Some(Page::Lower),
            1 if is_sfp => Some(Page::upper(0)),
            1 => {
                // i2cdump shows whichever page is selected.
                let selected = self.selected.filter(|&page| tool == Tool::I2cdump && page != 0xff);
                let implied =
                    if self.from_lower { selected.or(Some(0)) } else { self.default_page };
                let number = page.or(implied).ok_or(TextError::UnknownPage { line: self.line })?;
                Some(Page::Upper { bank, number })
            }
            index if is_sfp => (index == 2).then_some(Page::A2),
            // Each network driver has its own order for a CMIS module's further pages.
            _ if tool == Tool::Ethtool && spec == Some(Spec::Cmis) => None,
            index => {
                Some(Page::Upper { bank: ((index - 1) / 256) as u8, number: (index - 1) as u8 })
            }
        })
    }

    fn spec(&self) -> Option<Spec> {
        Spec::of(self.image.bytes(Page::Lower, 0, 1)?[0])
    }
}
