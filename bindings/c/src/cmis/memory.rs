//! A copy of a module's memory, in the caller's arena. All decoding works on one.

use core::ops::Range;

use cmis::{Linear, Memory as _, Missing, Page, Spec};

use super::CMIS_TOO_MANY_PAGES;
use crate::abi::prelude::*;

const PAGE_LEN: usize = 128;
const BANKS: usize = 32;
pub(super) const LOWER: u32 = 0x1_0000;
pub(super) const A2: u32 = 0x1_0001;
pub(super) const MAX_PAGES: usize = 2 + 256 * BANKS;

/// A page of which only some bytes may be known.
#[derive(Clone, Copy)]
struct PageBuffer {
    page: Page,
    bytes: [u8; PAGE_LEN],
    /// A bit for each byte. As a `u128` it would be padded to its alignment.
    known: [u8; PAGE_LEN / 8],
}

impl PageBuffer {
    const fn empty(page: Page) -> Self {
        Self { page, bytes: [0; _], known: [0; _] }
    }
}

pub struct Snapshot {
    /// The first `len` are in use, and in the order of their pages.
    buffers: &'static mut [PageBuffer],
    len: usize,
    /// The standard, if the identifier is not to decide it.
    pub(super) spec: Option<Spec>,
}

impl Snapshot {
    pub(super) fn view(&self) -> Result<cmis::Module<'_>, Status> {
        if let Some(spec) = self.spec {
            return Ok(cmis::Module::with_spec(self, spec));
        }
        cmis::Module::new(self).map_err(|missing| {
            Status::from(missing).because(match missing {
                Missing::NoModule => "the identifier is 00h or FFh, as an empty cage reads",
                Missing::NotCaptured => {
                    "there is no lower page to name the standard; give the spec"
                }
                _ => "the identifier is not one of CMIS, SFF-8636 or SFF-8472; give the spec",
            })
        })
    }

    /// Replaces all that it holds. After a failure it is empty, so that no part passes for the whole.
    pub(super) fn load<'a>(
        &mut self,
        mut runs: impl Iterator<Item = (Page, u8, &'a [u8])>,
    ) -> Result<(), Status> {
        self.len = 0;
        self.spec = None;
        runs.try_for_each(|(page, offset, bytes)| self.put(page, offset, bytes).map(drop))
            .inspect_err(|_| self.len = 0)
    }

    #[cfg(feature = "std")]
    pub(super) fn load_image(&mut self, image: &cmis::Image) -> Result<(), Status> {
        self.load(image.pages().flat_map(|page| {
            let offsets = start_of(page)..=start_of(page) + 127;
            offsets.filter_map(move |offset| Some((page, offset, image.bytes(page, offset, 1)?)))
        }))
    }

    fn put(&mut self, page: Page, offset: u8, bytes: &[u8]) -> Result<&mut PageBuffer, Status> {
        let range = checked_range(page, offset, bytes.len())?;
        let index = match self.find(page) {
            Ok(index) => index,
            Err(_) if self.len == self.buffers.len() => return Err(CMIS_TOO_MANY_PAGES),
            Err(index) => {
                self.buffers.copy_within(index..self.len, index + 1);
                self.buffers[index] = PageBuffer::empty(page);
                self.len += 1;
                index
            }
        };
        let buffer = &mut self.buffers[index];
        buffer.known = (u128::from_le_bytes(buffer.known) | mask(&range)).to_le_bytes();
        buffer.bytes[range].copy_from_slice(bytes);
        Ok(buffer)
    }

    fn used(&self) -> &[PageBuffer] {
        &self.buffers[..self.len]
    }

    fn find(&self, page: Page) -> Result<usize, usize> {
        self.used().binary_search_by_key(&page, |buffer| buffer.page)
    }
}

impl cmis::Memory for Snapshot {
    fn bytes(&self, page: Page, offset: u8, len: usize) -> Option<&[u8]> {
        let (buffer, range) = (&self.buffers[self.find(page).ok()?], range(page, offset, len)?);
        (mask(&range) & !u128::from_le_bytes(buffer.known) == 0).then(|| &buffer.bytes[range])
    }
}

fn start_of(page: Page) -> u8 {
    if matches!(page, Page::Upper { .. }) { 128 } else { 0 }
}

fn range(page: Page, offset: u8, len: usize) -> Option<Range<usize>> {
    let start = usize::from(offset.checked_sub(start_of(page))?);
    Some(start..start.checked_add(len).filter(|&end| end <= PAGE_LEN)?)
}

pub(super) fn checked_range(page: Page, offset: u8, len: usize) -> Result<Range<usize>, Status> {
    let rule = "the bytes must lie within the page, and an upper page starts at offset 128";
    range(page, offset, len).ok_or_else(|| BAD_ARGUMENT.because(rule))
}

fn mask(range: &Range<usize>) -> u128 {
    u128::MAX.unbounded_shr((PAGE_LEN - range.len()) as u32).unbounded_shl(range.start as u32)
}

fn page_of(number: u32) -> Option<Page> {
    match number {
        LOWER => Some(Page::Lower),
        A2 => Some(Page::A2),
        _ => (number >> 8 < BANKS as u32)
            .then_some(Page::Upper { bank: (number >> 8) as u8, number: number as u8 }),
    }
}

fn number_of(page: &Page) -> u32 {
    match *page {
        Page::Upper { bank, number } => u32::from(bank) << 8 | u32::from(number),
        Page::A2 => A2,
        _ => LOWER,
    }
}

pub(super) fn arena_len(pages: usize) -> usize {
    Arena::len_for::<Snapshot>(&[Arena::len_of::<PageBuffer>(pages)])
}

fn checked_arena_len(pages: usize) -> Result<usize, Status> {
    let bad = || BAD_ARGUMENT.because(format_args!("pages must be from 1 to {MAX_PAGES}"));
    (1..=MAX_PAGES).contains(&pages).then(|| arena_len(pages)).ok_or_else(bad)
}

scalar! { Page as u32, number_of, page_of; }

machine! {
    /// A copy of a module's memory, to be decoded. One copy can serve many pollers in turn.
    "cmis_module" for Snapshot;
}

choice! {
    /// The standard that lays out a module's memory.
    "cmis_spec" for Spec {
        /// CMIS 3.0 to 5.x: QSFP-DD, OSFP and others.
        Cmis = 0,
        /// SFF-8636 and SFF-8436: QSFP+ and QSFP28.
        Sff8636 = 1,
        /// SFF-8472: SFP, SFP+ and SFP28.
        Sff8472 = 2,
    }
}

functions! {
    //! A module's memory. A page is SCALEUP_CMIS_LOWER, SCALEUP_CMIS_A2, or an upper page's number
    //! plus 256 times its bank, from 0 to 31. Offsets are the standards' own, so an upper page starts
    //! at 128. A function that loads a module replaces all that it held. If the pages do not fit, it
    //! gives SCALEUP_CMIS_TOO_MANY_PAGES and leaves the module empty.

    /// Gives the length of the arena for a module with room for the given number of pages.
    fn scaleup_cmis_module_arena_len(pages: In<usize>, len: Out<usize>) {
        len.set(&checked_arena_len(pages)?);
    }

    /// Builds an empty module, with room for the given number of pages.
    fn scaleup_cmis_module_init(arena[len]: Memory, pages: In<usize>, module: New<Snapshot>) {
        module.build(arena, checked_arena_len(pages)?, |arena| {
            let buffers = arena.slice(pages, || PageBuffer::empty(Page::Lower))?;
            Ok(arena.place()?.write(Snapshot { buffers, len: 0, spec: None }))
        })?;
    }

    /// Loads a binary dump in the layout of Linux's optoe driver, which `ethtool -m DEV raw on`
    /// also uses. The dump may end anywhere. A page that is all zeros or all ones, or repeats page
    /// 00h, is taken as not captured.
    fn scaleup_cmis_module_load_binary(module: Mut<Snapshot>, dump[len]: Slice<u8>) {
        let uppers = (0..=dump.len() / PAGE_LEN).map_while(|index| page_of(index as u32));
        let linear = Linear(dump);
        module.load([Page::Lower, Page::A2].into_iter().chain(uppers).filter_map(|page| {
            let first = |len| linear.bytes(page, start_of(page), len);
            // Only the last page can be short.
            Some((page, start_of(page), first(PAGE_LEN).or(first(dump.len() % PAGE_LEN))?))
        }))?;
    }

    /// Loads all that another module holds.
    fn scaleup_cmis_module_copy(module: Mut<Snapshot>, source: Const<Snapshot>) {
        module.len = 0;
        module.spec = source.spec;
        module.buffers.get_mut(..source.len).ok_or(CMIS_TOO_MANY_PAGES)?.copy_from_slice(source.used());
        module.len = source.len;
    }

    /// Writes bytes directly. The whole page then counts as captured, and any byte that was unknown
    /// becomes zero.
    fn scaleup_cmis_module_set_bytes(
        module: Mut<Snapshot>,
        page: In<Page>,
        offset: In<u8>,
        bytes[len]: Slice<u8>,
    ) {
        module.put(page, offset, bytes)?.known.fill(u8::MAX);
    }

    /// Overrides the standard until the next load. Use this for a dump without its lower page, or
    /// for a module with a vendor's own identifier.
    fn scaleup_cmis_module_set_spec(module: Mut<Snapshot>, spec: In<Spec>) {
        module.spec = Some(spec);
    }

    /// Gives a page of which any byte is known. Count `index` up from 0 until the call gives
    /// SCALEUP_NONE.
    fn scaleup_cmis_module_page(module: Const<Snapshot>, index: In<usize>, page: Out<Page>) or NONE {
        page.set(&module.used().get(index).ok_or(NONE)?.page);
    }

    /// Lends plain bytes, for registers that nothing here decodes.
    fn scaleup_cmis_module_bytes(
        module: Const<Snapshot>,
        page: In<Page>,
        offset: In<u8>,
        len: In<usize>,
        bytes: Out<Bytes>,
    ) {
        checked_range(page, offset, len)?;
        bytes.set(&Bytes::of(module.view()?.bytes(page, offset, len)?));
    }
}
