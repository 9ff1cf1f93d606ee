//! Storage types, and what a storage policy wants of them.

use std::fmt;
use std::ops::{BitAnd, BitOr};

/// A kind of disk, in the order of Hadoop's enum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum StorageType {
    /// Memory, lost on restart.
    RamDisk,
    /// Flash.
    Ssd,
    /// Ordinary disks.
    Disk,
    /// Dense, slow disks.
    Archive,
    /// Data kept outside HDFS.
    Provided,
    /// Persistent memory.
    Nvdimm,
}

impl StorageType {
    /// How many types there are.
    pub const COUNT: usize = 6;
    /// Every type, in order.
    pub const ALL: [Self; Self::COUNT] =
        [Self::RamDisk, Self::Ssd, Self::Disk, Self::Archive, Self::Provided, Self::Nvdimm];
}

impl fmt::Display for StorageType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = ["RAM_DISK", "SSD", "DISK", "ARCHIVE", "PROVIDED", "NVDIMM"];
        f.write_str(names[*self as usize])
    }
}

/// A set of storage types.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TypeSet(u8);

impl TypeSet {
    /// No type.
    pub const NONE: Self = Self(0);
    /// Every type.
    pub const ALL: Self = Self((1 << StorageType::COUNT) - 1);
    /// How many different sets there are.
    pub(crate) const COUNT: usize = 1 << StorageType::COUNT;

    /// The set of these types.
    pub const fn of(types: &[StorageType]) -> Self {
        match types {
            [] => Self::NONE,
            [first, rest @ ..] => Self(1 << *first as u8 | Self::of(rest).0),
        }
    }

    /// The set with a bit for each type, by its place in the enum.
    #[inline]
    pub(crate) fn from_bits(bits: u8) -> Self {
        Self(bits) & Self::ALL
    }

    /// Whether the set has this type.
    pub fn contains(self, storage: StorageType) -> bool {
        self.0 >> storage as u8 & 1 != 0
    }

    /// Whether the two sets share a type.
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// The types that `other` lacks.
    #[must_use]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// The earliest type, in the enum's order.
    pub fn first(self) -> Option<StorageType> {
        StorageType::ALL.get(self.0.trailing_zeros() as usize).copied()
    }

    /// The types, in the enum's order.
    pub fn iter(self) -> impl Iterator<Item = StorageType> + Clone {
        let mut rest = self;
        std::iter::from_fn(move || {
            let storage = rest.first()?;
            rest = rest.without(storage.into());
            Some(storage)
        })
    }

    /// A bit for each set, by its [`index`](Self::index), that shares a type with this one.
    #[inline]
    pub(crate) fn sets_met(self) -> u64 {
        const TABLE: [u64; TypeSet::COUNT] = {
            let (mut table, mut pair) = ([0; TypeSet::COUNT], 0);
            while pair < TypeSet::COUNT * TypeSet::COUNT {
                let (a, b) = (pair / TypeSet::COUNT, pair % TypeSet::COUNT);
                table[a] |= ((a & b != 0) as u64) << b;
                pair += 1;
            }
            table
        };
        TABLE[self.index()]
    }

    /// A bit for each type, by its place in the enum.
    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0) % Self::COUNT
    }
}

impl From<StorageType> for TypeSet {
    fn from(storage: StorageType) -> Self {
        Self(1 << storage as u8)
    }
}

impl BitOr for TypeSet {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for TypeSet {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl fmt::Display for TypeSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.iter().map(|t| t.to_string()).collect();
        f.write_str(&names.join(" or "))
    }
}

/// Storage types, each some number of times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TypeCounts {
    counts: [u32; StorageType::COUNT],
    types: TypeSet,
}

impl TypeCounts {
    /// Adds `count` of one type.
    pub fn add(&mut self, storage: StorageType, count: u32) {
        let slot = &mut self.counts[storage as usize];
        *slot = slot.saturating_add(count);
        if count > 0 {
            self.types = self.types | storage.into();
        }
    }

    /// Takes one of a type out, and says whether there was one.
    pub fn take(&mut self, storage: StorageType) -> bool {
        let slot = &mut self.counts[storage as usize];
        let found = *slot > 0;
        *slot -= u32::from(found);
        if *slot == 0 {
            self.types = self.types.without(storage.into());
        }
        found
    }

    /// The types that occur at least once.
    pub fn types(&self) -> TypeSet {
        self.types
    }
}

impl FromIterator<StorageType> for TypeCounts {
    fn from_iter<I: IntoIterator<Item = StorageType>>(types: I) -> Self {
        let mut counts = Self::default();
        types.into_iter().for_each(|t| counts.add(t, 1));
        counts
    }
}

/// The storage that a block's policy asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Wanted {
    /// One type for each replica that the block still lacks.
    pub types: TypeCounts,
    /// For each type, its place among the fallbacks, from 1; or 0.
    places: [u8; StorageType::COUNT],
    fallbacks: TypeSet,
}

impl Wanted {
    /// These types, else the fallbacks in their order.
    pub fn new(types: TypeCounts, fallbacks: impl IntoIterator<Item = StorageType>) -> Self {
        let mut wanted = Self { types, ..Self::default() };
        let mut place = 0;
        for fallback in fallbacks {
            if !wanted.fallbacks.contains(fallback) {
                place += 1;
                wanted.places[fallback as usize] = place;
                wanted.fallbacks = wanted.fallbacks | fallback.into();
            }
        }
        wanted
    }

    /// One type for every replica, with no fallback.
    pub fn only(storage: StorageType) -> Self {
        let mut types = TypeCounts::default();
        types.add(storage, u32::MAX);
        Self::new(types, [])
    }

    /// Every type that a replica may take.
    pub fn permitted(&self) -> TypeSet {
        self.types.types | self.fallbacks
    }

    /// Counts one replica as placed. A fallback stands in for the first type that is wanted.
    #[inline]
    pub(crate) fn settle(&mut self, storage: StorageType) {
        if !self.types.take(storage)
            && let Some(replaced) = self.types.types.first()
        {
            self.types.take(replaced);
        }
    }

    /// The best of the offered types, and how far down the fallbacks it is (0 if wanted).
    #[inline]
    pub(crate) fn best(&self, offered: TypeSet) -> Option<(StorageType, u8)> {
        if let Some(storage) = (offered & self.types.types).first() {
            return Some((storage, 0));
        }
        (offered & self.fallbacks)
            .iter()
            .map(|t| (t, self.places[t as usize]))
            .min_by_key(|&(_, place)| place)
    }
}
