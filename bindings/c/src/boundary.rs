//! Pointers in, status codes out. All `unsafe` conversions are here.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use zebin::{Error, ErrorKind};

/// How a call ended.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// The call succeeded.
    Ok = 0,
    /// A pointer is null, or the request makes no sense.
    InvalidInput,
    /// The bytes are some other format.
    NotZebin,
    /// The bytes are damaged.
    Malformed,
    /// The input is past a size limit.
    Limit,
    /// No device, kernel or symbol has that name or index.
    NotFound,
    /// The output needs more room; its size was written.
    BufferTooSmall,
    /// This library has a fault.
    Internal,
}

/// UTF-8 without a terminator. `data` is never null.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Text {
    /// The first byte.
    pub data: *const c_char,
    /// The length in bytes.
    pub size: usize,
}

/// Borrowed bytes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Bytes {
    /// The first byte.
    pub data: *const u8,
    /// The length.
    pub size: usize,
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self {
            data: if text.is_empty() {
                c"".as_ptr()
            } else {
                text.as_ptr().cast()
            },
            size: text.len(),
        }
    }
}

impl From<&[u8]> for Bytes {
    fn from(bytes: &[u8]) -> Self {
        Self {
            data: bytes.as_ptr(),
            size: bytes.len(),
        }
    }
}

pub struct Failure {
    status: Status,
    message: String,
}

pub type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    #[cold]
    pub fn new(status: Status, message: String) -> Self {
        Self { status, message }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::NotZebin => Status::NotZebin,
            ErrorKind::Malformed => Status::Malformed,
            ErrorKind::Limit => Status::Limit,
            ErrorKind::NotFound => Status::NotFound,
            _ => Status::InvalidInput,
        };
        Self::new(status, error.to_string())
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Returns why this thread's last failing call failed. It is never null, and lives until the next
/// such call.
#[unsafe(no_mangle)]
pub extern "C" fn zebin_last_error() -> *const c_char {
    LAST_ERROR
        .try_with(|message| message.borrow().as_ptr())
        .unwrap_or(c"".as_ptr())
}

#[inline]
pub fn call(body: impl FnOnce() -> Outcome) -> Status {
    let Failure { status, message } = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return Status::Ok,
        Ok(Err(failure)) => failure,
        Err(_) => Failure::new(
            Status::Internal,
            "a fault in zebin; please report it".into(),
        ),
    };
    let message = CString::new(message.replace('\0', " ")).unwrap_or_default();
    let _ = LAST_ERROR.try_with(|last| last.replace(message));
    status
}

#[cold]
fn null(name: &str) -> Failure {
    Failure::new(Status::InvalidInput, format!("{name} is null"))
}

#[cold]
pub fn no_such(what: &str, index: usize) -> Failure {
    Failure::new(Status::NotFound, format!("there is no {what} {index}"))
}

pub unsafe fn reference<'a, T>(pointer: *const T, name: &str) -> Outcome<&'a T> {
    unsafe { pointer.as_ref() }.ok_or_else(|| null(name))
}

pub unsafe fn slice<'a, T>(pointer: *const T, length: usize, name: &str) -> Outcome<&'a [T]> {
    match length {
        0 => Ok(&[]),
        _ if pointer.is_null() => Err(null(name)),
        _ => Ok(unsafe { std::slice::from_raw_parts(pointer, length) }),
    }
}

pub unsafe fn slice_mut<'a>(pointer: *mut u8, length: usize, name: &str) -> Outcome<&'a mut [u8]> {
    match length {
        0 => Ok(&mut []),
        _ if pointer.is_null() => Err(null(name)),
        _ => Ok(unsafe { std::slice::from_raw_parts_mut(pointer, length) }),
    }
}

pub unsafe fn string<'a>(pointer: *const c_char, name: &str) -> Outcome<&'a str> {
    unsafe { reference(pointer, name) }?;
    unsafe { CStr::from_ptr(pointer) }
        .to_str()
        .map_err(|_| Failure::new(Status::InvalidInput, format!("{name} is not UTF-8")))
}

/// The target may be uninitialised, so no reference to it is made.
pub unsafe fn write<T>(pointer: *mut T, value: T) -> Outcome {
    if pointer.is_null() {
        return Err(null("an output"));
    }
    unsafe { pointer.write(value) };
    Ok(())
}

/// Reports the size, and copies the bytes if they fit.
pub unsafe fn copy_out(
    bytes: &[u8],
    buffer: *mut u8,
    capacity: usize,
    size: *mut usize,
) -> Outcome {
    let buffer = unsafe { slice_mut(buffer, capacity, "buffer") }?;
    unsafe { write(size, bytes.len()) }?;
    let Some(room) = buffer.get_mut(..bytes.len()) else {
        return Err(Failure::new(
            Status::BufferTooSmall,
            format!("the buffer has {capacity} bytes, but needs {}", bytes.len()),
        ));
    };
    room.copy_from_slice(bytes);
    Ok(())
}
