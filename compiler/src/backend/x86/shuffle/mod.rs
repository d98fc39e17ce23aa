//! Finds instructions for any rearrangement of the bytes of two registers.

mod avx512;

use iced_x86::Code;
use regalloc2::VReg;

use super::machine::{Arg, BLOCK, Function, Role, Size, WIDTH, byte, read, read_any};

/// For each byte of the result, its place in the two inputs laid end to end, if it matters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Picks([Option<u8>; WIDTH]);

impl Picks {
    /// From the byte at which each lane starts.
    pub(super) fn of_lanes(
        lane_bytes: usize,
        starts: impl IntoIterator<Item = Option<usize>>,
    ) -> Self {
        let mut picks = [None; WIDTH];
        for (lane, start) in picks.chunks_mut(lane_bytes).zip(starts) {
            (0..)
                .zip(lane)
                .for_each(|(offset, pick)| *pick = start.map(|start| start as u8 + offset));
        }
        Self(picks)
    }

    /// Each byte that matters, as its place and its source.
    fn iter(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        self.0
            .iter()
            .enumerate()
            .filter_map(|(place, pick)| Some((place, usize::from((*pick)?))))
    }

    fn map(&self, change: impl Fn(usize, usize) -> Option<(usize, usize)>) -> Self {
        let mut picks = [None; WIDTH];
        for (place, source) in self
            .iter()
            .filter_map(|(place, source)| change(place, source))
        {
            picks[place] = Some(source as u8);
        }
        Self(picks)
    }

    fn follows(&self, source_of: impl Fn(usize) -> usize) -> bool {
        self.iter()
            .all(|(place, source)| source == source_of(place))
    }

    fn size(&self) -> Size {
        Size::vector(self.iter().map(|(place, _)| place + 1).max().unwrap_or(0))
    }

    fn stays_in_blocks(&self) -> bool {
        self.iter()
            .all(|(place, source)| block_of(place) == block_of(source))
    }

    fn swapped(&self) -> Self {
        self.map(|place, source| Some((place, source ^ WIDTH)))
    }

    /// The one `property` of all the bytes in each of `N` groups, if they agree.
    fn by_group<const N: usize>(
        &self,
        group_of: impl Fn(usize) -> usize,
        property: impl Fn(usize, usize) -> Option<usize>,
    ) -> Option<[Option<usize>; N]> {
        let mut groups = [None; N];
        for (place, source) in self.iter() {
            let own = property(place, source)?;
            if *groups[group_of(place)].get_or_insert(own) != own {
                return None;
            }
        }
        Some(groups)
    }

    /// The source of each of the `N` units in a `ymm` result, if they move whole.
    fn units<const N: usize>(&self) -> Option<[Option<usize>; N]> {
        let unit = Size::Ymm as usize / N;
        self.by_group(
            |place| place / unit,
            |place, source| {
                (place % unit == source % unit)
                    .then_some(source % WIDTH / unit + source / WIDTH * N)
            },
        )
    }

    /// For picks that stay in their blocks: the source of each dword, 0 to 7, if all blocks agree.
    fn dword_pattern(&self) -> Option<[Option<usize>; 4]> {
        let source_dword = |source: usize| source % BLOCK / 4 + source / WIDTH * 4;
        self.by_group(
            |place| place % BLOCK / 4,
            |place, source| (place % 4 == source % 4).then_some(source_dword(source)),
        )
    }
}

fn block_of(byte: usize) -> usize {
    byte % WIDTH / BLOCK
}

/// Packs selectors into an immediate, the first lowest.
fn immediate<const N: usize>(selectors: [Option<usize>; N]) -> u8 {
    let bits = 8 / N;
    selectors.iter().rev().fold(0, |packed, selector| {
        (packed << bits) | (selector.unwrap_or(0) % (1 << bits))
    }) as u8
}

const UNPACKS: [(usize, [Code; 2]); 4] = [
    (
        8,
        [
            Code::VEX_Vpunpcklqdq_xmm_xmm_xmmm128,
            Code::VEX_Vpunpckhqdq_xmm_xmm_xmmm128,
        ],
    ),
    (
        4,
        [
            Code::VEX_Vpunpckldq_xmm_xmm_xmmm128,
            Code::VEX_Vpunpckhdq_xmm_xmm_xmmm128,
        ],
    ),
    (
        2,
        [
            Code::VEX_Vpunpcklwd_xmm_xmm_xmmm128,
            Code::VEX_Vpunpckhwd_xmm_xmm_xmmm128,
        ],
    ),
    (
        1,
        [
            Code::VEX_Vpunpcklbw_xmm_xmm_xmmm128,
            Code::VEX_Vpunpckhbw_xmm_xmm_xmmm128,
        ],
    ),
];

impl Function {
    pub(super) fn shuffle(&mut self, first: VReg, second: VReg, picks: Picks) -> VReg {
        let within_one = picks.map(|place, source| Some((place, source % WIDTH)));
        if first == second || picks.iter().all(|(_, source)| source < WIDTH) {
            return self.permute(first, within_one);
        }
        if picks.iter().all(|(_, source)| source >= WIDTH) {
            return self.permute(second, within_one);
        }
        if picks.stays_in_blocks() {
            return self.merge_within_blocks(first, second, picks);
        }
        if self.isa.has_avx512 {
            return self.merge_across_blocks(first, second, picks);
        }
        self.move_halves(first, second, picks)
            .or_else(|| self.arrange_then_move_qwords(first, second, picks))
            .or_else(|| self.arrange_then_move_halves(first, second, picks))
            .unwrap_or_else(|| self.permute_then_blend(first, second, picks))
    }

    pub(super) fn permute(&mut self, input: VReg, picks: Picks) -> VReg {
        let size = picks.size();
        if picks.follows(|place| place) {
            return input;
        }
        if let Some(unit) = [8, 4, 2, 1]
            .into_iter()
            .find(|unit| picks.follows(|place| place % unit))
        {
            return self.broadcast_lowest(input, unit, size);
        }
        if picks.stays_in_blocks() {
            return self.permute_within_blocks(input, picks);
        }
        if self.isa.has_avx512 {
            return self.permute_across_blocks(input, picks);
        }
        if size == Size::Xmm && picks.iter().all(|(_, source)| source >= BLOCK) {
            let upper = self.part(input, BLOCK, Size::Xmm);
            return self.permute(
                upper,
                picks.map(|place, source| Some((place, source - BLOCK))),
            );
        }
        if let Some(qwords) = picks.units::<4>() {
            return self.permute_qwords(input, immediate(qwords));
        }
        if let Some(dwords) = picks.units::<8>() {
            let indices = self.constant(
                dwords
                    .map(|dword| (dword.unwrap_or(0) as u32).to_le_bytes())
                    .as_flattened(),
            );
            let inputs = [read(indices, Size::Ymm), read_any(input, Size::Ymm)];
            return self.compute(Code::VEX_Vpermd_ymm_ymm_ymmm256, Size::Ymm, &inputs);
        }
        self.arrange_then_move_qwords(input, input, picks)
            .unwrap_or_else(|| {
                let crossed = self.permute_qwords(input, immediate([2, 3, 0, 1].map(Some)));
                let stays = |place, source| block_of(place) == block_of(source);
                let picks = picks.map(|place, source| {
                    Some((
                        place,
                        if stays(place, source) {
                            source
                        } else {
                            WIDTH + (source ^ BLOCK)
                        },
                    ))
                });
                self.shuffle(input, crossed, picks)
            })
    }

    pub(super) fn broadcast_lowest(&mut self, input: VReg, lane_bytes: usize, size: Size) -> VReg {
        let code = match lane_bytes {
            1 => Code::VEX_Vpbroadcastb_xmm_xmmm8,
            2 => Code::VEX_Vpbroadcastw_xmm_xmmm16,
            4 => Code::VEX_Vpbroadcastd_xmm_xmmm32,
            _ => Code::VEX_Vpbroadcastq_xmm_xmmm64,
        };
        self.compute(
            size.form(code),
            size,
            &[Arg::Register(
                input,
                Size::Xmm,
                Role::ReadAny(lane_bytes as u8),
            )],
        )
    }

    fn permute_qwords(&mut self, input: VReg, selectors: u8) -> VReg {
        self.compute(
            Code::VEX_Vpermq_ymm_ymmm256_imm8,
            Size::Ymm,
            &[read_any(input, Size::Ymm), byte(selectors)],
        )
    }

    fn permute_within_blocks(&mut self, input: VReg, picks: Picks) -> VReg {
        let size = picks.size();
        if let Some(pattern) = picks.dword_pattern() {
            let inputs = [read_any(input, size), byte(immediate(pattern))];
            return self.compute(size.form(Code::VEX_Vpshufd_xmm_xmmm128_imm8), size, &inputs);
        }
        if let Some([Some(shift)]) =
            picks.by_group(|_| 0, |place, source| source.checked_sub(place))
        {
            return self.unary_with(Code::VEX_Vpsrldq_xmm_xmm_imm8, size, input, shift as u8);
        }
        let indices = self.constant(&picks.0.map(|pick| pick.unwrap_or(0) % BLOCK as u8));
        self.binary(Code::VEX_Vpshufb_xmm_xmm_xmmm128, size, input, indices)
    }

    fn merge_within_blocks(&mut self, first: VReg, second: VReg, picks: Picks) -> VReg {
        if picks.iter().all(|(place, source)| place == source % WIDTH) {
            return self.blend(first, second, picks);
        }
        self.merge_in_one(first, second, picks)
            .or_else(|| self.merge_in_one(second, first, picks.swapped()))
            .unwrap_or_else(|| {
                match self.isa.has_avx512 && (self.isa.has_vbmi || picks.unit() > 1) {
                    true => self.merge_across_blocks(first, second, picks),
                    false => self.permute_then_blend(first, second, picks),
                }
            })
    }

    /// The single instructions that merge two registers within their blocks.
    fn merge_in_one(&mut self, first: VReg, second: VReg, picks: Picks) -> Option<VReg> {
        let size = picks.size();
        let start_of_block = |place| block_of(place) * BLOCK;
        for (unit, codes) in UNPACKS {
            for (code, from) in codes.into_iter().zip([0, BLOCK / 2]) {
                let source_of = |place: usize| {
                    let slot = place % BLOCK / unit;
                    slot % 2 * WIDTH + start_of_block(place) + from + slot / 2 * unit + place % unit
                };
                if picks.follows(source_of) {
                    return Some(self.binary(code, size, first, second));
                }
            }
        }
        if let Some(pattern) = picks.dword_pattern()
            && (0..4).all(|slot| pattern[slot].is_none_or(|dword| dword / 4 == slot / 2))
        {
            return Some(self.binary_with(
                Code::VEX_Vshufps_xmm_xmm_xmmm128_imm8,
                size,
                first,
                second,
                immediate(pattern),
            ));
        }
        let shift_of = |place: usize, source: usize| {
            (source % BLOCK + source / WIDTH * BLOCK).checked_sub(place % BLOCK)
        };
        let [shift] = picks.by_group(|_| 0, shift_of)?;
        Some(self.binary_with(
            Code::VEX_Vpalignr_xmm_xmm_xmmm128_imm8,
            size,
            second,
            first,
            shift? as u8,
        ))
    }

    /// Every byte keeps its place.
    fn blend(&mut self, first: VReg, second: VReg, picks: Picks) -> VReg {
        let size = picks.size();
        let input_of = |_, source| Some(source / WIDTH);
        // These two cannot name AVX-512's registers.
        if !self.isa.has_avx512
            && let Some(dwords) = picks.by_group::<8>(|place| place / 4, input_of)
        {
            return self.binary_with(
                Code::VEX_Vpblendd_xmm_xmm_xmmm128_imm8,
                size,
                first,
                second,
                immediate(dwords),
            );
        }
        if !self.isa.has_avx512
            && let Some(words) = picks.by_group::<8>(|place| place % BLOCK / 2, input_of)
        {
            return self.binary_with(
                Code::VEX_Vpblendw_xmm_xmm_xmmm128_imm8,
                size,
                first,
                second,
                immediate(words),
            );
        }
        let mask = self.constant(
            &picks
                .0
                .map(|pick| if pick >= Some(WIDTH as u8) { 0xff } else { 0 }),
        );
        self.select_lanes(mask, second, first, size)
    }

    /// Each lane of `mask` is all ones or all zeros.
    pub(super) fn select_lanes(
        &mut self,
        mask: VReg,
        then: VReg,
        otherwise: VReg,
        size: Size,
    ) -> VReg {
        if self.isa.has_avx512 {
            return self.select_by_mask(mask, then, otherwise, size);
        }
        let inputs = [
            read(otherwise, size),
            read_any(then, size),
            read(mask, size),
        ];
        self.compute(
            size.form(Code::VEX_Vpblendvb_xmm_xmm_xmmm128_xmm),
            size,
            &inputs,
        )
    }

    fn permute_then_blend(&mut self, first: VReg, second: VReg, picks: Picks) -> VReg {
        let part = |input| {
            picks.map(|place, source| (source / WIDTH == input).then_some((place, source % WIDTH)))
        };
        let (first, second) = (self.permute(first, part(0)), self.permute(second, part(1)));
        self.blend(first, second, picks)
    }

    fn move_halves(&mut self, first: VReg, second: VReg, picks: Picks) -> Option<VReg> {
        let halves = picks.units::<2>()?;
        Some(if halves == [Some(0), Some(2)] {
            let inputs = [read(first, Size::Ymm), read_any(second, Size::Xmm), byte(1)];
            self.compute(
                Code::VEX_Vinserti128_ymm_ymm_xmmm128_imm8,
                Size::Ymm,
                &inputs,
            )
        } else {
            let inputs = [
                read(first, Size::Ymm),
                read_any(second, Size::Ymm),
                byte(immediate(halves)),
            ];
            self.compute(
                Code::VEX_Vperm2i128_ymm_ymm_ymmm256_imm8,
                Size::Ymm,
                &inputs,
            )
        })
    }

    /// For picks, such as every other lane, where each qword of the result comes from one half.
    fn arrange_then_move_qwords(
        &mut self,
        first: VReg,
        second: VReg,
        picks: Picks,
    ) -> Option<VReg> {
        let halves = picks.by_group::<4>(|place| place / 8, |_, source| Some(block_of(source)))?;
        let mut taken = [0, 0];
        let staged = halves.map(|half| {
            taken[half?] += 1;
            Some(half? * 2 + taken[half?] - 1)
        });
        if taken.iter().any(|&count| count > 2) {
            return None;
        }
        let arranged =
            picks.map(|place, source| Some((staged[place / 8]? * 8 + place % 8, source)));
        let arranged = self.shuffle(first, second, arranged);
        Some(self.permute_qwords(arranged, immediate(staged)))
    }

    /// For picks, such as an interleaving, where each half of the result comes from one half.
    fn arrange_then_move_halves(
        &mut self,
        first: VReg,
        second: VReg,
        picks: Picks,
    ) -> Option<VReg> {
        let [Some(low), Some(high)] =
            picks.by_group(block_of, |_, source| Some(block_of(source)))?
        else {
            return None;
        };
        let [low_part, high_part] = [(0, low), (1, high)].map(|(own, from)| {
            let arranged = picks.map(|place, source| {
                (block_of(place) == own).then_some((from * BLOCK + place % BLOCK, source))
            });
            self.shuffle(first, second, arranged)
        });
        Some(self.shuffle(
            low_part,
            high_part,
            Picks::of_lanes(BLOCK, [Some(low * BLOCK), Some(WIDTH + high * BLOCK)]),
        ))
    }
}
