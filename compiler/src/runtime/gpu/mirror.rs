//! A buffer of the host and its copies on the devices, each copied only when it is stale.
#![allow(unsafe_code)]

use std::ops::Range;
use std::ptr::copy_nonoverlapping;
use std::time::Instant;

use super::spare::Recycling;
use super::{Failure, Program};
use crate::array::Layout;
use crate::runtime::lock;

pub(super) struct Mirror {
    host: *mut u8,
    bytes: usize,
    /// The caller's arrays that span exactly these bytes, if they leave gaps. The gaps may be
    /// another array's, which another thread is writing, so they are neither read nor written.
    sparse: Vec<Layout>,
    /// By device.
    replicas: Vec<Replica>,
    /// The device that wrote it, while the host is stale.
    writer: Option<usize>,
}

#[derive(Clone)]
struct Replica {
    memory: Option<usize>,
    is_stale: bool,
}

impl Mirror {
    /// # Safety
    /// `host` has `bytes` bytes for as long as this lives, but for the gaps of the caller's `arrays`.
    pub(super) unsafe fn new(
        host: *mut u8,
        bytes: usize,
        has_contents: bool,
        arrays: &[Layout],
        program: &Program,
    ) -> Self {
        let replica = Replica {
            memory: None,
            is_stale: has_contents,
        };
        let same = arrays
            .iter()
            .filter(|array| array.data() == host && array.spanned_bytes() == bytes);
        let has_gaps = same.clone().all(|array| array.runs().nth(1).is_some());
        Self {
            host,
            bytes,
            sparse: same.filter(|_| has_gaps).cloned().collect(),
            replicas: vec![replica; program.devices.len()],
            writer: None,
        }
    }

    /// Whole words, as narrow elements may be read and written as such.
    fn device_bytes(&self) -> usize {
        self.bytes.max(1).next_multiple_of(4)
    }

    fn copy(&self, program: &Program, device: usize, to_host: bool) -> Result<(), Failure> {
        let memory = self.replicas[device]
            .memory
            .expect("only a replica with memory is copied");
        program.on(device, |Recycling { device, .. }| {
            device.finish()?;
            let start = Instant::now();
            let mut staged = vec![
                0u8;
                if self.sparse.is_empty() {
                    0
                } else {
                    self.bytes
                }
            ];
            let near = if staged.is_empty() {
                self.host
            } else {
                staged.as_mut_ptr()
            };
            let runs = self.sparse.iter().flat_map(Layout::runs);
            // SAFETY: the replica and `staged` are as large as the host's memory, in which the runs
            // lie. Only buffers that the pipeline may write are copied to the host.
            unsafe {
                if to_host {
                    device.copy(memory, near, self.bytes, true)?;
                    copy_runs(runs, near, self.host);
                } else {
                    copy_runs(runs, self.host, near);
                    device.copy(memory, near, self.bytes, false)?;
                }
            }
            device.finish()?;
            *lock(&program.copy_time) += start.elapsed();
            Ok(())
        })
    }

    /// `None` is the host.
    pub(super) fn written_by(&mut self, writer: Option<usize>) {
        self.writer = writer;
        for (device, replica) in self.replicas.iter_mut().enumerate() {
            replica.is_stale = Some(device) != writer;
        }
    }

    pub(super) fn fetch(&mut self, program: &Program) -> Result<(), Failure> {
        let writer = self.writer.take().filter(|_| self.bytes > 0);
        writer.map_or(Ok(()), |writer| self.copy(program, writer, true))
    }

    /// Brings a device's replica up to date. What another device wrote passes through the host.
    pub(super) fn send(&mut self, program: &Program, to: usize) -> Result<usize, Failure> {
        let memory = match self.replicas[to].memory {
            Some(memory) => memory,
            None => program.on(to, |device| device.allocate(self.device_bytes()))?,
        };
        self.replicas[to].memory = Some(memory);
        if std::mem::take(&mut self.replicas[to].is_stale) && self.bytes > 0 {
            self.fetch(program)?;
            self.copy(program, to, false)?;
        }
        Ok(memory)
    }

    /// Gives the devices their memory back.
    pub(super) fn release(self, program: &Program) {
        for (device, replica) in program.devices.iter().zip(&self.replicas) {
            if let Some(memory) = replica.memory {
                lock(device).release(memory, self.device_bytes());
            }
        }
    }
}

/// # Safety
/// Each run is valid at both addresses, which do not overlap.
unsafe fn copy_runs(runs: impl Iterator<Item = Range<usize>>, from: *const u8, to: *mut u8) {
    for run in runs {
        // SAFETY: the caller's promise.
        unsafe { copy_nonoverlapping(from.add(run.start), to.add(run.start), run.len()) };
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;
    use crate::array::ViewMut;
    use crate::runtime::gpu::{Attempt, Device};

    /// Has one block, and adds 100 to each of its bytes between an upload and a download.
    #[derive(Default)]
    struct Adder(Mutex<Vec<u8>>);

    impl Device for Adder {
        fn allocate(&self, _: usize) -> Attempt<usize> {
            Ok(0)
        }

        fn free(&self, _: usize) {}

        unsafe fn copy(&self, _: usize, host: *mut u8, bytes: usize, to_host: bool) -> Attempt {
            // SAFETY: the caller's promise.
            let host = unsafe { std::slice::from_raw_parts_mut(host, bytes) };
            if to_host {
                host.copy_from_slice(&lock(&self.0));
            } else {
                *lock(&self.0) = host.iter().map(|byte| byte + 100).collect();
            }
            Ok(())
        }

        fn finish(&self) -> Attempt {
            Ok(())
        }

        fn launch(&self, _: usize, _: [usize; 3], _: [usize; 3], _: &[Vec<u8>]) -> Attempt {
            Ok(())
        }
    }

    #[test]
    fn the_gaps_of_an_array_are_left_alone() {
        for (extents, strides, expected) in [
            ([2, 2], [1, 4], [100, 101, 2, 3, 104, 105, 6, 7]),
            ([2, 2], [5, 2], [100, 1, 102, 3, 4, 105, 6, 107]),
            ([2, 3], [3, 1], [100, 101, 102, 103, 104, 105, 6, 7]),
        ] {
            let mut program = Program::default();
            program
                .devices
                .push(Mutex::new(Recycling::new(Box::<Adder>::default())));
            let mut data = [0u8, 1, 2, 3, 4, 5, 6, 7];
            let view = ViewMut::strided(&mut data, &extents, &strides);
            let arrays = [view.layout().unwrap().clone()];
            // SAFETY: the view lives as long as the mirror.
            let mut mirror = unsafe {
                Mirror::new(
                    arrays[0].data(),
                    arrays[0].spanned_bytes(),
                    true,
                    &arrays,
                    &program,
                )
            };
            assert!(mirror.send(&program, 0).is_ok());
            mirror.written_by(Some(0));
            assert!(mirror.fetch(&program).is_ok());
            assert_eq!(data, expected);
        }
    }
}
