//! Golomb-Rice codes, most significant bit first: the quotient as that many ones and a zero, then
//! the remainder.

/// The buffer or the message has ended.
#[derive(Debug)]
pub(super) struct End;

#[derive(Debug)]
pub(super) struct Writer<'a> {
    bytes: &'a mut [u8],
    bits: usize,
}

impl<'a> Writer<'a> {
    pub fn new(bytes: &'a mut [u8]) -> Self {
        Self { bytes, bits: 0 }
    }

    pub fn bit(&mut self, bit: bool) -> Result<(), End> {
        let byte = self.bytes.get_mut(self.bits / 8).ok_or(End)?;
        let earlier = if self.bits.is_multiple_of(8) { 0 } else { *byte };
        *byte = earlier | u8::from(bit) << (7 - self.bits % 8);
        self.bits += 1;
        Ok(())
    }

    pub fn number(&mut self, number: usize, remainder_bits: u32) -> Result<(), End> {
        (0..number >> remainder_bits).try_for_each(|_| self.bit(true))?;
        self.bit(false)?;
        (0..remainder_bits).rev().try_for_each(|bit| self.bit(number >> bit & 1 == 1))
    }

    /// The bytes used. The last is filled with zeros.
    pub fn len(&self) -> usize {
        self.bits.div_ceil(8)
    }
}

#[derive(Debug, Clone)]
pub(super) struct Reader<'a> {
    bytes: &'a [u8],
    bits: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, bits: 0 }
    }

    pub fn bit(&mut self) -> Result<bool, End> {
        let bit = self.bytes.get(self.bits / 8).ok_or(End)? >> (7 - self.bits % 8) & 1;
        self.bits += 1;
        Ok(bit == 1)
    }

    /// Reads a number, which must be at most `most`.
    pub fn number(&mut self, remainder_bits: u32, most: usize) -> Result<usize, End> {
        let mut number = 0;
        while self.bit()? {
            number += 1;
            if number > most >> remainder_bits {
                return Err(End);
            }
        }
        for _ in 0..remainder_bits {
            number = number << 1 | usize::from(self.bit()?);
        }
        if number <= most { Ok(number) } else { Err(End) }
    }

    /// Whether all that is left is the zeros that fill a last byte.
    pub fn is_finished(&self) -> bool {
        match self.bytes[self.bits / 8..] {
            [] => true,
            [last] => !self.bits.is_multiple_of(8) && last << (self.bits % 8) == 0,
            _ => false,
        }
    }
}
