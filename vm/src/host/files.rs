//! The plain data in which a host speaks of the file system.

/// A directory that is being listed. Its number may be given to another once it is closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DirectoryHandle(pub u32);

/// What a path names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// A regular file.
    File,
    /// A directory.
    Directory,
    /// A symbolic link.
    Link,
    /// A socket.
    Socket,
    /// A FIFO.
    NamedPipe,
    /// A character device.
    CharacterDevice,
    /// A block device.
    BlockDevice,
    /// None of these.
    Other,
}

/// What the system knows of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileStatus {
    /// What it is.
    pub kind: FileKind,
    /// The nine bits for reading, writing and running.
    pub permissions: u16,
    /// The device that holds it.
    pub device: i64,
    /// Its number on that device.
    pub inode: i64,
    /// How many hard links it has.
    pub links: i64,
    /// Its owner.
    pub user: i64,
    /// Its group.
    pub group: i64,
    /// The device that it stands for, if it is one.
    pub special_device: i64,
    /// When it was last read and written.
    pub times: FileTimes,
    /// When its status last changed, in seconds since the start of 1970.
    pub changed: i64,
    /// Its length in bytes.
    pub size: i64,
    /// How many blocks of 512 bytes it takes.
    pub blocks: i64,
    /// The size in which it is best read.
    pub block_size: i64,
}

/// Two moments, in seconds since the start of 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileTimes {
    /// When a file was last read.
    pub accessed: i64,
    /// When it was last written.
    pub modified: i64,
}

/// What a path that ends in a symbolic link means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Links {
    /// The file that the link leads to.
    Follow,
    /// The link itself.
    Keep,
}

/// How one name leads to another's file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LinkKind {
    /// As a second name of the same file.
    Hard,
    /// By holding the other name.
    Symbolic,
}

/// An advisory lock on a part of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lock {
    /// What it allows others.
    pub mode: LockMode,
    /// The offset at which the part starts.
    pub start: i64,
    /// Its length. 0 is all the rest, and a negative one reaches back from `start`.
    pub length: i64,
}

/// Which locks other processes may have on the same bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LockMode {
    /// Shared ones.
    Shared,
    /// None.
    Exclusive,
    /// Any: this gives up a lock.
    Unlocked,
}
