//! The instructions for each operator and width of lane, in their `xmm` forms.

use iced_x86::Code::{self, *};

use super::isa::Isa;
use super::machine::Size;
use crate::ir::{Binary, Lane, Shape};

/// Picks from the instructions for lanes of 1, 2, 4 and 8 bytes.
pub(super) fn by_width(lane: Lane, codes: [Code; 4]) -> Code {
    by_bytes(lane.bytes(), codes)
}

pub(super) fn by_bytes(bytes: u32, codes: [Code; 4]) -> Code {
    codes[bytes.ilog2() as usize]
}

pub(super) fn by_precision(lane: Lane, single: Code, double: Code) -> Code {
    if lane == Lane::F32 { single } else { double }
}

pub(super) fn size_of(shape: Shape) -> Size {
    Size::vector(shape.bytes())
}

/// The instruction that does just this, if there is one.
pub(super) fn direct(isa: Isa, operator: Binary, lane: Lane) -> Option<Code> {
    in_avx2(operator, lane).or_else(|| in_avx512(operator, lane).filter(|_| isa.has_avx512))
}

fn in_avx512(operator: Binary, lane: Lane) -> Option<Code> {
    Some(match (operator, lane.bits()) {
        (Binary::Mul, 64) => EVEX_Vpmullq_xmm_k1z_xmm_xmmm128b64,
        (Binary::MinS, 64) => EVEX_Vpminsq_xmm_k1z_xmm_xmmm128b64,
        (Binary::MinU, 64) => EVEX_Vpminuq_xmm_k1z_xmm_xmmm128b64,
        (Binary::MaxS, 64) => EVEX_Vpmaxsq_xmm_k1z_xmm_xmmm128b64,
        (Binary::MaxU, 64) => EVEX_Vpmaxuq_xmm_k1z_xmm_xmmm128b64,
        (Binary::ShrS, 64) => EVEX_Vpsravq_xmm_k1z_xmm_xmmm128b64,
        (Binary::Shl, 16) => EVEX_Vpsllvw_xmm_k1z_xmm_xmmm128,
        (Binary::ShrU, 16) => EVEX_Vpsrlvw_xmm_k1z_xmm_xmmm128,
        (Binary::ShrS, 16) => EVEX_Vpsravw_xmm_k1z_xmm_xmmm128,
        _ => return None,
    })
}

fn in_avx2(operator: Binary, lane: Lane) -> Option<Code> {
    let code = match operator {
        Binary::Add => by_width(
            lane,
            [
                VEX_Vpaddb_xmm_xmm_xmmm128,
                VEX_Vpaddw_xmm_xmm_xmmm128,
                VEX_Vpaddd_xmm_xmm_xmmm128,
                VEX_Vpaddq_xmm_xmm_xmmm128,
            ],
        ),
        Binary::Sub => by_width(
            lane,
            [
                VEX_Vpsubb_xmm_xmm_xmmm128,
                VEX_Vpsubw_xmm_xmm_xmmm128,
                VEX_Vpsubd_xmm_xmm_xmmm128,
                VEX_Vpsubq_xmm_xmm_xmmm128,
            ],
        ),
        Binary::Mul => by_width(
            lane,
            [
                INVALID,
                VEX_Vpmullw_xmm_xmm_xmmm128,
                VEX_Vpmulld_xmm_xmm_xmmm128,
                INVALID,
            ],
        ),
        Binary::MulHighS => by_width(
            lane,
            [INVALID, VEX_Vpmulhw_xmm_xmm_xmmm128, INVALID, INVALID],
        ),
        Binary::MulHighU => by_width(
            lane,
            [INVALID, VEX_Vpmulhuw_xmm_xmm_xmmm128, INVALID, INVALID],
        ),
        Binary::MinS => by_width(
            lane,
            [
                VEX_Vpminsb_xmm_xmm_xmmm128,
                VEX_Vpminsw_xmm_xmm_xmmm128,
                VEX_Vpminsd_xmm_xmm_xmmm128,
                INVALID,
            ],
        ),
        Binary::MinU => by_width(
            lane,
            [
                VEX_Vpminub_xmm_xmm_xmmm128,
                VEX_Vpminuw_xmm_xmm_xmmm128,
                VEX_Vpminud_xmm_xmm_xmmm128,
                INVALID,
            ],
        ),
        Binary::MaxS => by_width(
            lane,
            [
                VEX_Vpmaxsb_xmm_xmm_xmmm128,
                VEX_Vpmaxsw_xmm_xmm_xmmm128,
                VEX_Vpmaxsd_xmm_xmm_xmmm128,
                INVALID,
            ],
        ),
        Binary::MaxU => by_width(
            lane,
            [
                VEX_Vpmaxub_xmm_xmm_xmmm128,
                VEX_Vpmaxuw_xmm_xmm_xmmm128,
                VEX_Vpmaxud_xmm_xmm_xmmm128,
                INVALID,
            ],
        ),
        Binary::Shl => by_width(
            lane,
            [
                INVALID,
                INVALID,
                VEX_Vpsllvd_xmm_xmm_xmmm128,
                VEX_Vpsllvq_xmm_xmm_xmmm128,
            ],
        ),
        Binary::ShrU => by_width(
            lane,
            [
                INVALID,
                INVALID,
                VEX_Vpsrlvd_xmm_xmm_xmmm128,
                VEX_Vpsrlvq_xmm_xmm_xmmm128,
            ],
        ),
        Binary::ShrS => by_width(
            lane,
            [INVALID, INVALID, VEX_Vpsravd_xmm_xmm_xmmm128, INVALID],
        ),
        Binary::SatAddS => by_width(
            lane,
            [
                VEX_Vpaddsb_xmm_xmm_xmmm128,
                VEX_Vpaddsw_xmm_xmm_xmmm128,
                INVALID,
                INVALID,
            ],
        ),
        Binary::SatAddU => by_width(
            lane,
            [
                VEX_Vpaddusb_xmm_xmm_xmmm128,
                VEX_Vpaddusw_xmm_xmm_xmmm128,
                INVALID,
                INVALID,
            ],
        ),
        Binary::SatSubS => by_width(
            lane,
            [
                VEX_Vpsubsb_xmm_xmm_xmmm128,
                VEX_Vpsubsw_xmm_xmm_xmmm128,
                INVALID,
                INVALID,
            ],
        ),
        Binary::SatSubU => by_width(
            lane,
            [
                VEX_Vpsubusb_xmm_xmm_xmmm128,
                VEX_Vpsubusw_xmm_xmm_xmmm128,
                INVALID,
                INVALID,
            ],
        ),
        Binary::AverageCeil => by_width(
            lane,
            [
                VEX_Vpavgb_xmm_xmm_xmmm128,
                VEX_Vpavgw_xmm_xmm_xmmm128,
                INVALID,
                INVALID,
            ],
        ),
        Binary::MulRound => by_width(
            lane,
            [INVALID, VEX_Vpmulhrsw_xmm_xmm_xmmm128, INVALID, INVALID],
        ),
        Binary::Dot2 if lane.bits() == 32 => VEX_Vpmaddwd_xmm_xmm_xmmm128,
        Binary::Lesser => {
            by_precision(lane, VEX_Vminps_xmm_xmm_xmmm128, VEX_Vminpd_xmm_xmm_xmmm128)
        }
        Binary::Greater => {
            by_precision(lane, VEX_Vmaxps_xmm_xmm_xmmm128, VEX_Vmaxpd_xmm_xmm_xmmm128)
        }
        Binary::And => VEX_Vpand_xmm_xmm_xmmm128,
        Binary::Or => VEX_Vpor_xmm_xmm_xmmm128,
        Binary::Xor => VEX_Vpxor_xmm_xmm_xmmm128,
        Binary::FAdd => by_precision(lane, VEX_Vaddps_xmm_xmm_xmmm128, VEX_Vaddpd_xmm_xmm_xmmm128),
        Binary::FSub => by_precision(lane, VEX_Vsubps_xmm_xmm_xmmm128, VEX_Vsubpd_xmm_xmm_xmmm128),
        Binary::FMul => by_precision(lane, VEX_Vmulps_xmm_xmm_xmmm128, VEX_Vmulpd_xmm_xmm_xmmm128),
        Binary::FDiv => by_precision(lane, VEX_Vdivps_xmm_xmm_xmmm128, VEX_Vdivpd_xmm_xmm_xmmm128),
        _ => INVALID,
    };
    (code != INVALID).then_some(code)
}
