use std::fmt::{self, Display};

/// The result of loading or playing a model.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a model cannot be used. Its message leads from the file to the fault:
/// `a.glb: node 0: mesh 0, primitive 0: it has no POSITION`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The sort of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The model's file, or one that it names, cannot be read.
    Io(std::io::ErrorKind),
    /// It is not glTF, or breaks its rules.
    Damaged,
    /// It needs another version of glTF, an extension that we lack, or a file that we do not fetch.
    Unsupported,
    /// It passes one of the limits on a model's size.
    TooLarge,
    /// It lacks what was asked for.
    NotFound,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string() }
    }

    pub(crate) fn io(error: std::io::Error) -> Self {
        Self::new(ErrorKind::Io(error.kind()), error)
    }

    pub(crate) fn damaged(message: impl Display) -> Self {
        Self::new(ErrorKind::Damaged, message)
    }

    /// Its sort.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Says where an error lies, or what it means that a value is missing.
pub(crate) trait Context<T>: Sized {
    fn with_context<C: Display>(self, context: impl FnOnce() -> C) -> Result<T>;

    fn context(self, context: &str) -> Result<T> {
        self.with_context(|| context)
    }
}

impl<T> Context<T> for Result<T> {
    fn with_context<C: Display>(self, place: impl FnOnce() -> C) -> Self {
        self.map_err(|error| Error::new(error.kind, format_args!("{}: {error}", place())))
    }
}

impl<T> Context<T> for Option<T> {
    fn with_context<C: Display>(self, fault: impl FnOnce() -> C) -> Result<T> {
        self.ok_or_else(|| Error::damaged(fault()))
    }
}

/// Returns an error with a message. The default kind is `Damaged`.
macro_rules! bail {
    ($kind:ident, $($message:tt)+) => {
        return Err($crate::Error::new($crate::ErrorKind::$kind, format_args!($($message)+)))
    };
    ($($message:tt)+) => {
        $crate::error::bail!(Damaged, $($message)+)
    };
}

/// Does so unless a condition holds.
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        if !$condition {
            $crate::error::bail!($($error)+);
        }
    };
}
pub(crate) use {bail, ensure};
