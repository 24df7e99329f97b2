//! Hex dumps, as tools print them.

use cmis::{Image, Layout, Run, Spec, TextError};

use super::heap::Owned;
use super::memory::Snapshot;
use super::{
    CMIS_BAD_HEX_ROW, CMIS_DUMP_TOO_LARGE, CMIS_HEX_WORDS, CMIS_NO_HEX_ROWS, CMIS_SECOND_MODULE,
    CMIS_TOO_MANY_RUNS, CMIS_UNKNOWN_PAGE,
};
use crate::abi::prelude::*;

type Runs = Owned<Vec<Run>>;

fn lend(name: &Option<String>) -> Option<Bytes> {
    name.as_ref().map(|name| Bytes::of(name.as_bytes()))
}

failures! {
    TextError {
        TextError::NoRows => CMIS_NO_HEX_ROWS,
        TextError::UnknownPage { .. } => CMIS_UNKNOWN_PAGE,
        TextError::BadRow { .. } => CMIS_BAD_HEX_ROW,
        TextError::SecondModule { .. } => CMIS_SECOND_MODULE,
        TextError::Words { .. } => CMIS_HEX_WORDS,
        TextError::TooLarge { .. } => CMIS_DUMP_TOO_LARGE,
        TextError::TooManyRuns { .. } => CMIS_TOO_MANY_RUNS,
        _ => BAD_ARGUMENT,
    }
}

machine! {
    /// A text dump of any number of modules. It holds heap memory until it is released.
    "cmis_text" for Runs;
}

choice! {
    /// How rows of hex are written.
    "cmis_layout" for Layout {
        /// `ethtool -m DEV hex on`.
        Ethtool = 0,
        /// `hexdump -C`, and `sfputil show eeprom-hexdump`.
        Hexdump = 1,
        /// `xxd`.
        Xxd = 2,
        /// `i2cdump`.
        I2cdump = 3,
        /// `mlxlink --cable --dump`.
        Mlxlink = 4,
    }
}

record! {
    /// The origin of a run, which is one pass over one module's pages. The names are UTF-8, exactly
    /// as in the text, so escape them before they reach a terminal.
    "cmis_run_origin" for Run {
        /// The line on which it starts, from 1.
        line: usize,
        /// The layout of its first rows.
        layout: Layout,
        /// The port, interface, bus or file, such as Ethernet8.
        port: Option<Bytes> = |run| lend(&run.port),
        /// The machine in the shell's prompt, if the text has prompts of more than one.
        host: Option<Bytes> = |run| lend(&run.host),
    }
}

functions! {
    //! Text dumps, for hosted systems only: the output of `ethtool -m DEV hex on`, `sfputil show
    //! eeprom-hexdump`, `mlxlink --cable --dump`, `hexdump -C`, `xxd` or `i2cdump`. Other lines,
    //! and the marks of quoted mail, are skipped. Set `page` for rows that start in an upper page
    //! which no heading or command line names. After an error, scaleup_last_error names the line.

    /// Loads `module` from the dump of one module. If the text has several runs of that module, the
    /// first run is used. There is nothing to release.
    fn scaleup_cmis_text_load(dump[len]: Str, page: Ref<Option<u8>>, module: Mut<Snapshot>) {
        module.load_image(&Image::from_text(dump, page)?)?;
    }

    /// Reads a dump of any number of modules, or of passes over them, into an arena of
    /// SCALEUP_CMIS_TEXT_ARENA_LEN bytes. `spec`, if set, overrides the identifiers. Release it after use.
    fn scaleup_cmis_text_init(
        arena[len]: Memory,
        dump[dump_len]: Str,
        page: Ref<Option<u8>>,
        spec: Ref<Option<Spec>>,
        text: New<Runs>,
    ) {
        Runs::build(text, arena, || Ok(Run::all_in(dump, page, spec)?))?;
    }

    /// Loads `module` from one run, and says where in the text that run is from. Count `index` up
    /// from 0 until the call gives SCALEUP_NONE.
    fn scaleup_cmis_text_run(text: Const<Runs>, index: In<usize>, module: Mut<Snapshot>, origin: Out<Run>) or NONE {
        let run = text.get()?.get(index).ok_or(NONE)?;
        module.load_image(&run.image)?;
        origin.set(run);
    }

    /// Frees the dump's heap memory. A second release is harmless. Any other call after a release
    /// gives SCALEUP_BAD_HANDLE.
    fn scaleup_cmis_text_release(text: Mut<Runs>) {
        text.release();
    }
}
