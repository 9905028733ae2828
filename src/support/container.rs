//! What every stored format shares: a name and a version at the start and, mostly, a checksum at the end.

use twox_hash::XxHash3_64;

use super::byte_io::{Reader, write};
use super::error::{Result, ensure};

pub(crate) const START_BYTES: u64 = 12;

pub(crate) struct Format {
    pub magic: [u8; 8],
    /// The version that is written. Every earlier one must keep opening.
    pub version: u32,
    pub name: &'static str,
}

impl Format {
    pub fn start(&self) -> Vec<u8> {
        [&self.magic[..], &self.version.to_le_bytes()].concat()
    }

    /// The version that these bytes are in.
    pub fn version_of(&self, bytes: &[u8]) -> Result<u32> {
        self.read_start(&mut Reader::new(bytes))
    }

    pub fn check_start(&self, reader: &mut Reader<'_>) -> Result<()> {
        self.read_start(reader).map(drop)
    }

    fn read_start(&self, reader: &mut Reader<'_>) -> Result<u32> {
        let Self { name, version: newest, .. } = self;
        let start: [u8; START_BYTES as usize] =
            reader.read().map_err(|failure| failure.about(format_args!("the {name} is cut short")))?;
        let (magic, version) = start.split_at(self.magic.len());
        let version: u32 = bytemuck::pod_read_unaligned(version);
        ensure!(magic == self.magic, Unsupported, "this is not a terrain {name}");
        ensure!(
            version <= *newest,
            Unsupported,
            "the {name} is in format {version}, newer than this library's {newest}"
        );
        ensure!(version != 0, Corrupt, "the {name} is damaged: there is no format 0");
        Ok(version)
    }

    /// Ends bytes that began with `start` with a checksum of them all.
    pub fn seal(&self, mut bytes: Vec<u8>) -> Vec<u8> {
        let checksum = XxHash3_64::oneshot(&bytes);
        write(&mut bytes, checksum);
        bytes
    }

    /// What lies between the start and the checksum of sealed bytes.
    pub fn open<'a>(&self, bytes: &'a [u8]) -> Result<Reader<'a>> {
        self.check_start(&mut Reader::new(bytes))?;
        let (body, checksum) = bytes.split_at(bytes.len() - size_of::<u64>());
        ensure!(
            XxHash3_64::oneshot(body).to_le_bytes() == checksum,
            Corrupt,
            "the {} is cut short or damaged: its checksum does not match",
            self.name
        );
        let mut reader = Reader::new(body);
        self.check_start(&mut reader).map(|()| reader)
    }
}
