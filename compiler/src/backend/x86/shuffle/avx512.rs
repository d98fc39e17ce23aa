//! Shuffles that cross blocks, where there are permutes by a vector of indices.

use iced_x86::Code::*;
use regalloc2::VReg;

use super::Picks;
use crate::backend::x86::machine::{BLOCK, Effect, Function, Size, WIDTH, byte, read, read_any};
use crate::backend::x86::tables::by_bytes;

impl Picks {
    /// The smallest register that holds the result, and what is picked from each input.
    fn span(&self) -> Size {
        let ends = self.iter().map(|(_, source)| source % WIDTH + 1);
        self.size().max(Size::vector(ends.max().unwrap_or(0)))
    }

    /// The size of the largest lanes that move whole.
    pub(super) fn unit(&self) -> usize {
        let moves_whole = |unit: &usize| {
            let source_of = |place, source| (place % unit == source % unit).then(|| source / unit);
            let groups = self.by_group::<WIDTH>(|place| place / unit, source_of);
            groups.is_some()
        };
        [8, 4, 2].into_iter().find(moves_whole).unwrap_or(1)
    }

    /// How far every byte moves down, if the inputs have `size` and lie end to end.
    fn shift(&self, size: Size) -> Option<usize> {
        let distance = |place, source: usize| {
            (source % WIDTH + source / WIDTH * size as usize).checked_sub(place)
        };
        let [shift] = self.by_group(|_| 0, distance)?;
        shift
    }
}

impl Function {
    pub(super) fn permute_across_blocks(&mut self, input: VReg, picks: Picks) -> VReg {
        let (size, span) = (picks.size(), picks.span());
        match picks.shift(span) {
            Some(start) if start.is_multiple_of(size as usize) => self.part(input, start, size),
            _ if !self.isa.has_vbmi && size < span && picks.follows(|place| 2 * place) => {
                let code = span.form(EVEX_Vpmovwb_xmmm64_k1z_xmm);
                let half = Size::vector(span as usize / 2);
                self.compute(code, half, &[read(input, span)])
            }
            _ => self.look_up(input, None, picks),
        }
    }

    pub(super) fn merge_across_blocks(&mut self, first: VReg, second: VReg, picks: Picks) -> VReg {
        self.slide_or_join(first, second, picks)
            .or_else(|| self.slide_or_join(second, first, picks.swapped()))
            .unwrap_or_else(|| self.look_up(first, Some(second), picks))
    }

    /// The merges that need no indices.
    fn slide_or_join(&mut self, first: VReg, second: VReg, picks: Picks) -> Option<VReg> {
        let size = picks.span();
        let half = size as usize / 2;
        if size > Size::Xmm && picks.follows(|place| place / half * WIDTH + place % half) {
            let code = match size {
                Size::Ymm => VEX_Vinserti128_ymm_ymm_xmmm128_imm8,
                _ => EVEX_Vinserti64x4_zmm_k1z_zmm_ymmm256_imm8,
            };
            let upper = read_any(second, Size::vector(half));
            return Some(self.compute(code, size, &[read(first, size), upper, byte(1)]));
        }
        let shift = picks.shift(size);
        let shift = shift.filter(|&shift| shift.is_multiple_of(4) && shift < size as usize)?;
        let code = EVEX_Valignd_xmm_k1z_xmm_xmmm128b32_imm8;
        Some(self.binary_with(code, size, second, first, shift as u8 / 4))
    }

    /// Any shuffle of one register or two.
    fn look_up(&mut self, first: VReg, second: Option<VReg>, picks: Picks) -> VReg {
        let unit = picks.unit();
        if unit == 1 && !self.isa.has_vbmi {
            return self.look_up_through_words(first, second, picks);
        }
        // `vpermd` and `vpermq` have no `xmm` form.
        let size = picks.span().max(Size::Ymm);
        let mut indices = [0; WIDTH];
        for (place, source) in picks.iter() {
            let index = (source % WIDTH + source / WIDTH * size as usize) / unit;
            indices[place / unit * unit] = index as u8;
        }
        let indices = self.constant(&indices);
        let Some(second) = second else {
            let codes = match size {
                Size::Ymm => [
                    EVEX_Vpermb_ymm_k1z_ymm_ymmm256,
                    EVEX_Vpermw_ymm_k1z_ymm_ymmm256,
                    VEX_Vpermd_ymm_ymm_ymmm256,
                    EVEX_Vpermq_ymm_k1z_ymm_ymmm256b64,
                ],
                _ => [
                    EVEX_Vpermb_zmm_k1z_zmm_zmmm512,
                    EVEX_Vpermw_zmm_k1z_zmm_zmmm512,
                    EVEX_Vpermd_zmm_k1z_zmm_zmmm512b32,
                    EVEX_Vpermq_zmm_k1z_zmm_zmmm512b64,
                ],
            };
            let inputs = [read(indices, size), read_any(first, size)];
            return self.compute(by_bytes(unit as u32, codes), size, &inputs);
        };
        let codes = [
            EVEX_Vpermi2b_xmm_k1z_xmm_xmmm128,
            EVEX_Vpermi2w_xmm_k1z_xmm_xmmm128,
            EVEX_Vpermi2d_xmm_k1z_xmm_xmmm128b32,
            EVEX_Vpermi2q_xmm_k1z_xmm_xmmm128b64,
        ];
        let code = size.form(by_bytes(unit as u32, codes));
        let inputs = [read(first, size), read_any(second, size)];
        self.update(code, indices, size, &inputs, Effect::None)
    }

    /// Brings to each block the words that have its bytes, and then shuffles within the blocks.
    /// A block may need twice as many words as it holds.
    fn look_up_through_words(&mut self, first: VReg, second: Option<VReg>, picks: Picks) -> VReg {
        let mut needed: [Vec<usize>; WIDTH / BLOCK] = Default::default();
        let mut staged = [[None; WIDTH / 2]; 2];
        let mut within_blocks = [None; WIDTH];
        for (place, source) in picks.iter() {
            let (words, word) = (&mut needed[place / BLOCK], source & !1);
            let known = words.iter().position(|&other| other == word);
            let position = known.unwrap_or(words.len());
            words.extend(known.is_none().then_some(word));
            let register = position * 2 / BLOCK;
            let start = place / BLOCK * BLOCK + position * 2 % BLOCK;
            staged[register][start / 2] = Some(word);
            within_blocks[place] = Some((register * WIDTH + start + source % 2) as u8);
        }
        let [low, high] = staged
            .map(|words| self.shuffle(first, second.unwrap_or(first), Picks::of_lanes(2, words)));
        self.shuffle(low, high, Picks(within_blocks))
    }
}
