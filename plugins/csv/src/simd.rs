//! The few operations on 64 bytes at a time that need vector instructions, chosen at run time.
#![allow(unsafe_code)]

/// As many bytes as a mask has bits. Bit 0 stands for the first.
pub(crate) type Block = [u8; 64];

/// One way to work on blocks. A value is proof that this processor has the instructions.
pub(crate) trait Vectors: Copy {
    /// The places of `byte`.
    fn equal(self, block: &Block, byte: u8) -> u64;

    /// Each bit is set if an odd number of `bits` are set up to it and with it.
    #[inline(always)]
    fn parity(self, bits: u64) -> u64 {
        [1, 2, 4, 8, 16, 32].into_iter().fold(bits, |bits, shift| bits ^ bits << shift)
    }

    /// Starts `list` with `base` plus the place of each set bit. The rest of it means nothing.
    #[inline(always)]
    fn list(self, mut bits: u64, base: u32, list: &mut [u32; 64]) {
        // Writing too many costs less than a branch on how many there are.
        let (usual, rest) = list.split_at_mut(10);
        let mut fill = |slots: &mut [u32]| {
            for slot in slots {
                *slot = base + bits.trailing_zeros();
                bits &= bits.wrapping_sub(1);
            }
            bits == 0
        };
        if !fill(usual) {
            rest.as_chunks_mut::<6>().0.iter_mut().any(|slots| fill(slots));
        }
    }
}

/// Work that is compiled once for each kind of [`Vectors`]. Its `run` must be `#[inline(always)]`.
pub(crate) trait Kernel {
    type Output;

    fn run(self, vectors: impl Vectors) -> Self::Output;
}

/// A kind of [`Vectors`] that this processor has.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Level {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(x86::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(x86::Avx512),
}

impl Level {
    /// All of them, the best last.
    pub(crate) fn available() -> impl Iterator<Item = Self> {
        let levels = [
            Some(Self::Portable),
            #[cfg(target_arch = "x86_64")]
            x86::Avx2::detect().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            x86::Avx512::detect().map(Self::Avx512),
        ];
        levels.into_iter().flatten()
    }

    pub(crate) fn best() -> Self {
        Self::available().last().unwrap_or(Self::Portable)
    }

    #[inline]
    pub(crate) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self {
            Self::Portable => kernel.run(Portable),
            // SAFETY: the value proves that the processor has what `run` enables.
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(vectors) => unsafe { vectors.run(kernel) },
            // SAFETY: likewise.
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(vectors) => unsafe { vectors.run(kernel) },
        }
    }
}

/// Leaves the comparisons to the compiler, which uses the vectors that every processor of the
/// target has.
#[derive(Clone, Copy)]
struct Portable;

impl Vectors for Portable {
    #[inline(always)]
    fn equal(self, block: &Block, byte: u8) -> u64 {
        let mut hits = [0; 64];
        for (hit, &found) in hits.iter_mut().zip(block) {
            *hit = u8::from(found == byte);
        }
        // The product gathers the low bits of eight bytes in its top byte.
        let gather = |&word| u64::from_le_bytes(word).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        hits.as_chunks().0.iter().rev().fold(0, |bits, word| bits << 8 | gather(word))
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use super::{Block, Kernel, Vectors};

    #[derive(Clone, Copy, Debug)]
    pub(crate) struct Avx2(());

    impl Avx2 {
        pub(super) fn detect() -> Option<Self> {
            let detected = is_x86_feature_detected!("avx2")
                && is_x86_feature_detected!("bmi1")
                && is_x86_feature_detected!("popcnt")
                && is_x86_feature_detected!("pclmulqdq");
            detected.then_some(Self(()))
        }

        #[target_feature(enable = "avx2,bmi1,popcnt,pclmulqdq")]
        pub(super) fn run<K: Kernel>(self, kernel: K) -> K::Output {
            kernel.run(self)
        }
    }

    impl Vectors for Avx2 {
        #[inline(always)]
        fn equal(self, block: &Block, byte: u8) -> u64 {
            // SAFETY: `self` proves AVX2, and the loads are the two halves of `block`.
            unsafe {
                let (halves, byte) =
                    (block.as_ptr().cast::<__m256i>(), _mm256_set1_epi8(byte as i8));
                let low = _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(halves), byte));
                let high = _mm256_cmpeq_epi8(_mm256_loadu_si256(halves.add(1)), byte);
                u64::from(low as u32) | u64::from(_mm256_movemask_epi8(high) as u32) << 32
            }
        }

        #[inline(always)]
        fn parity(self, bits: u64) -> u64 {
            // SAFETY: `self` proves PCLMULQDQ.
            unsafe {
                let (bits, ones) = (_mm_cvtsi64_si128(bits as i64), _mm_set1_epi8(-1));
                _mm_cvtsi128_si64(_mm_clmulepi64_si128::<0>(bits, ones)) as u64
            }
        }
    }

    #[derive(Clone, Copy, Debug)]
    pub(crate) struct Avx512(Avx2);

    impl Avx512 {
        pub(super) fn detect() -> Option<Self> {
            let detected =
                is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vbmi2");
            Avx2::detect().filter(|_| detected).map(Self)
        }

        #[target_feature(enable = "avx512bw,avx512vbmi2,bmi1,popcnt,pclmulqdq")]
        pub(super) fn run<K: Kernel>(self, kernel: K) -> K::Output {
            kernel.run(self)
        }
    }

    impl Vectors for Avx512 {
        #[inline(always)]
        fn equal(self, block: &Block, byte: u8) -> u64 {
            // SAFETY: `self` proves AVX-512, and the load is exactly `block`.
            unsafe {
                let block = _mm512_loadu_si512(block.as_ptr().cast());
                _mm512_cmpeq_epi8_mask(block, _mm512_set1_epi8(byte as i8))
            }
        }

        #[inline(always)]
        fn parity(self, bits: u64) -> u64 {
            self.0.parity(bits)
        }

        #[inline(always)]
        fn list(self, bits: u64, base: u32, list: &mut [u32; 64]) {
            const PLACES: Block = {
                let (mut places, mut place) = ([0; 64], 0);
                while place < places.len() {
                    places[place] = place as u8;
                    place += 1;
                }
                places
            };
            // SAFETY: `self` proves AVX-512. The load is exactly `PLACES`, and each store exactly
            // sixteen slots.
            unsafe {
                let places = _mm512_loadu_si512(PLACES.as_ptr().cast());
                let mut places = _mm512_maskz_compress_epi8(bits, places);
                for (round, slots) in (1..).zip(list.as_chunks_mut::<16>().0) {
                    let wide = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(places));
                    let offsets = _mm512_add_epi32(wide, _mm512_set1_epi32(base as i32));
                    _mm512_storeu_si512(slots.as_mut_ptr().cast(), offsets);
                    if bits.count_ones() <= 16 * round {
                        break;
                    }
                    places = _mm512_alignr_epi32::<4>(places, places);
                }
            }
        }
    }
}
