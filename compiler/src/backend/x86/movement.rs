//! Instructions that convert lanes, or move them within and between registers.

use iced_x86::Code::*;
use regalloc2::{RegClass, VReg};

use super::machine::{Arg, BLOCK, Role, Size, WIDTH, byte, read, read_any};
use super::select::{Selector, class_of};
use super::shuffle::Picks;
use super::tables::{by_precision, by_width, size_of};
use crate::ir::{Cast, Lane, Node, Shape, Value};

impl Selector<'_> {
    pub(super) fn movement(&mut self, node: Node, shape: Shape) -> Option<VReg> {
        let bytes = shape.lane.bytes() as usize;
        Some(match node {
            Node::Cast(cast, operand) => self.cast(cast, operand, shape)?,
            Node::Broadcast(scalar) => {
                let lowest = self.in_lowest_lane(scalar);
                self.code.broadcast_lowest(lowest, bytes, size_of(shape))
            }
            Node::Extract(vector, lane) => self.extract(vector, lane as usize * bytes, shape),
            Node::Insert(scalar, vector, lane) if shape.bytes() <= BLOCK => {
                let vector = self.get(vector);
                self.insert(vector, scalar, lane as u8)
            }
            Node::FromElements(scalars) => self.combine(scalars, shape),
            Node::Shuffle(first, second, picks) => {
                self.shuffle([first, second], shape, picks.iter())
            }
            Node::Pack(cast, low, high) => self.pack(cast, [low, high], shape.lane),
            Node::Regroup(source) => self.get(source),
            _ => return None,
        })
    }

    fn shuffle(
        &mut self,
        inputs: [Value; 2],
        shape: Shape,
        picks: impl Iterator<Item = Option<u32>>,
    ) -> VReg {
        let (bytes, first_bytes) = (
            shape.lane.bytes() as usize,
            self.ir.shape(inputs[0]).bytes(),
        );
        let start = |pick: u32| {
            (pick as usize * bytes)
                .checked_sub(first_bytes)
                .map_or(pick as usize * bytes, |beyond| WIDTH + beyond)
        };
        let [first, second] = inputs.map(|input| self.get(input));
        self.code.shuffle(
            first,
            second,
            Picks::of_lanes(bytes, picks.map(|pick| pick.map(start))),
        )
    }

    /// Narrows two vectors of 16 or 32 bits, and lays them end to end.
    fn pack(&mut self, cast: Cast, pair: [Value; 2], lane: Lane) -> VReg {
        let wide = self.ir.shape(pair[0]);
        let [low, high] = pair.map(|value| self.get(value));
        let code = match (cast, lane.bytes()) {
            (Cast::NarrowS, 1) => VEX_Vpacksswb_xmm_xmm_xmmm128,
            (Cast::NarrowS, _) => VEX_Vpackssdw_xmm_xmm_xmmm128,
            (_, 1) => VEX_Vpackuswb_xmm_xmm_xmmm128,
            _ => VEX_Vpackusdw_xmm_xmm_xmmm128,
        };
        let packed = self.code.binary(code, size_of(wide), low, high);
        // Each block has a qword from either input.
        let blocks = size_of(wide) as usize / BLOCK;
        let starts = (0..2 * blocks).map(|qword| Some(qword % blocks * BLOCK + qword / blocks * 8));
        self.code.permute(packed, Picks::of_lanes(8, starts))
    }

    pub(super) fn move_to_vector(&mut self, register: VReg, bytes: u32) -> VReg {
        let (code, size) = if bytes == 8 {
            (VEX_Vmovq_xmm_rm64, Size::Qword)
        } else {
            (VEX_Vmovd_xmm_rm32, Size::Dword)
        };
        self.code
            .compute(code, Size::Xmm, &[read_any(register, size)])
    }

    pub(super) fn move_to_general(&mut self, register: VReg, bytes: u32) -> VReg {
        let (code, size) = if bytes == 8 {
            (VEX_Vmovq_rm64_xmm, Size::Qword)
        } else {
            (VEX_Vmovd_rm32_xmm, Size::Dword)
        };
        self.code.compute(code, size, &[read(register, Size::Xmm)])
    }

    fn in_lowest_lane(&mut self, scalar: Value) -> VReg {
        let register = self.get(scalar);
        if register.class() == RegClass::Float {
            register
        } else {
            self.move_to_vector(register, self.ir.shape(scalar).lane.bytes())
        }
    }

    fn extract(&mut self, vector: Value, start: usize, shape: Shape) -> VReg {
        let (register, bytes) = (self.get(vector), shape.bytes());
        let half = self.code.permute(
            register,
            Picks::of_lanes(BLOCK, [Some(start / BLOCK * BLOCK)]),
        );
        if class_of(shape) == RegClass::Float {
            return self
                .code
                .permute(half, Picks::of_lanes(bytes, [Some(start % BLOCK)]));
        }
        let code = by_width(
            shape.lane,
            [
                VEX_Vpextrb_r32m8_xmm_imm8,
                VEX_Vpextrw_r32_xmm_imm8,
                VEX_Vpextrd_rm32_xmm_imm8,
                VEX_Vpextrq_rm64_xmm_imm8,
            ],
        );
        let size = if bytes == 8 { Size::Qword } else { Size::Dword };
        let extracted = self.code.compute(
            code,
            size,
            &[read(half, Size::Xmm), byte((start % BLOCK / bytes) as u8)],
        );
        self.used_bits[extracted] = Some(shape.lane.bits());
        extracted
    }

    fn combine(&mut self, scalars: &[Value], shape: Shape) -> VReg {
        let bytes = scalars.len() * shape.lane.bytes() as usize;
        if bytes > BLOCK {
            let (low, high) = scalars.split_at(scalars.len() / 2);
            let [low, high] = [low, high].map(|half| self.combine(half, shape));
            return self.code.shuffle(
                low,
                high,
                Picks::of_lanes(bytes / 2, [Some(0), Some(WIDTH)]),
            );
        }
        let lowest = self.in_lowest_lane(scalars[0]);
        (1..)
            .zip(&scalars[1..])
            .fold(lowest, |vector, (lane, &scalar)| {
                self.insert(vector, scalar, lane)
            })
    }

    fn insert(&mut self, vector: VReg, scalar: Value, position: u8) -> VReg {
        let (lane, mut register) = (self.ir.shape(scalar).lane, self.get(scalar));
        let source =
            |register, size| Arg::Register(register, size, Role::ReadAny(lane.bytes() as u8));
        match lane {
            Lane::F64 => {
                let starts = if position == 0 {
                    [WIDTH, 8]
                } else {
                    [0, WIDTH]
                };
                return self
                    .code
                    .shuffle(vector, register, Picks::of_lanes(8, starts.map(Some)));
            }
            Lane::F32 => {
                let inputs = [
                    read(vector, Size::Xmm),
                    source(register, Size::Xmm),
                    byte(position << 4),
                ];
                return self
                    .code
                    .compute(VEX_Vinsertps_xmm_xmm_xmmm32_imm8, Size::Xmm, &inputs);
            }
            Lane::F16 | Lane::BF16 => register = self.move_to_general(register, 2),
            _ => {}
        }
        let code = by_width(
            lane,
            [
                VEX_Vpinsrb_xmm_xmm_r32m8_imm8,
                VEX_Vpinsrw_xmm_xmm_r32m16_imm8,
                VEX_Vpinsrd_xmm_xmm_rm32_imm8,
                VEX_Vpinsrq_xmm_xmm_rm64_imm8,
            ],
        );
        let size = if lane.bytes() == 8 {
            Size::Qword
        } else {
            Size::Dword
        };
        self.code.compute(
            code,
            Size::Xmm,
            &[
                read(vector, Size::Xmm),
                source(register, size),
                byte(position),
            ],
        )
    }

    fn cast(&mut self, cast: Cast, operand: Value, to: Shape) -> Option<VReg> {
        let from = self.ir.shape(operand);
        if from.lane == Lane::BOOL || to.lane == Lane::BOOL {
            return Some(self.get(operand));
        }
        let code = match (cast, class_of(from), class_of(to)) {
            (Cast::Bits, RegClass::Int, _) => return Some(self.in_lowest_lane(operand)),
            (Cast::Bits, _, class) => {
                let register = self.get(operand);
                return Some(if class == RegClass::Int {
                    self.move_to_general(register, to.lane.bytes())
                } else {
                    register
                });
            }
            (Cast::NarrowS | Cast::NarrowU, ..) => {
                return Some(self.pack(cast, [operand; 2], to.lane));
            }
            (Cast::SToF, RegClass::Int, _) => {
                let code = if to.lane == Lane::F32 {
                    VEX_Vcvtsi2ss_xmm_xmm_rm64
                } else {
                    VEX_Vcvtsi2sd_xmm_xmm_rm64
                };
                let (zero, integer) = (self.code.constant(&[0]), self.sign_extended(operand));
                return Some(self.code.compute(
                    code,
                    Size::Xmm,
                    &[read(zero, Size::Xmm), read_any(integer, Size::Qword)],
                ));
            }
            (Cast::FToS, _, RegClass::Int) => {
                let code = if from.lane == Lane::F32 {
                    VEX_Vcvttss2si_r64_xmmm32
                } else {
                    VEX_Vcvttsd2si_r64_xmmm64
                };
                let float = self.get(operand);
                return Some(
                    self.code
                        .compute(code, Size::Qword, &[read(float, Size::Xmm)]),
                );
            }
            (Cast::ExtS | Cast::ExtU, ..) => extension(cast == Cast::ExtS, from.lane, to.lane),
            (Cast::SToF, ..) if from.lane.bytes() == 8 => by_precision(
                to.lane,
                EVEX_Vcvtqq2ps_xmm_k1z_xmmm128b64,
                EVEX_Vcvtqq2pd_xmm_k1z_xmmm128b64,
            ),
            (Cast::FToS, ..) if to.lane.bytes() == 8 => by_precision(
                from.lane,
                EVEX_Vcvttps2qq_xmm_k1z_xmmm64b32,
                EVEX_Vcvttpd2qq_xmm_k1z_xmmm128b64,
            ),
            (Cast::SToF, ..) if to.lane == Lane::F32 => VEX_Vcvtdq2ps_xmm_xmmm128,
            (Cast::SToF, ..) => VEX_Vcvtdq2pd_xmm_xmmm64,
            (Cast::FToS, ..) if from.lane == Lane::F32 => VEX_Vcvttps2dq_xmm_xmmm128,
            (Cast::FToS, ..) => VEX_Vcvttpd2dq_xmm_xmmm128,
            (Cast::ExtF, ..) if from.lane == Lane::F16 => VEX_Vcvtph2ps_xmm_xmmm64,
            (Cast::TruncF, ..) if to.lane == Lane::F16 => {
                let (code, to_nearest) =
                    (size_of(from).form(VEX_Vcvtps2ph_xmmm64_xmm_imm8), byte(0));
                let singles = read(self.get(operand), size_of(from));
                return Some(self.code.compute(code, size_of(to), &[singles, to_nearest]));
            }
            (Cast::ExtF, ..) => VEX_Vcvtps2pd_xmm_xmmm64,
            (Cast::TruncF, ..) => VEX_Vcvtpd2ps_xmm_xmmm128,
            _ => return None,
        };
        // The instruction fills a whole register, even for a vector that does not.
        let size = size_of(from).max(size_of(to));
        let read_bytes = size as u32 * from.lane.bytes() / from.lane.bytes().max(to.lane.bytes());
        let input = Arg::Register(
            self.get(operand),
            size_of(from),
            Role::ReadAny(read_bytes as u8),
        );
        Some(self.code.compute(size.form(code), size_of(to), &[input]))
    }
}

fn extension(is_signed: bool, from: Lane, to: Lane) -> iced_x86::Code {
    let codes = match (from.bytes(), to.bytes()) {
        (1, 2) => [VEX_Vpmovzxbw_xmm_xmmm64, VEX_Vpmovsxbw_xmm_xmmm64],
        (1, 4) => [VEX_Vpmovzxbd_xmm_xmmm32, VEX_Vpmovsxbd_xmm_xmmm32],
        (1, _) => [VEX_Vpmovzxbq_xmm_xmmm16, VEX_Vpmovsxbq_xmm_xmmm16],
        (2, 4) => [VEX_Vpmovzxwd_xmm_xmmm64, VEX_Vpmovsxwd_xmm_xmmm64],
        (2, _) => [VEX_Vpmovzxwq_xmm_xmmm32, VEX_Vpmovsxwq_xmm_xmmm32],
        _ => [VEX_Vpmovzxdq_xmm_xmmm64, VEX_Vpmovsxdq_xmm_xmmm64],
    };
    codes[usize::from(is_signed)]
}
