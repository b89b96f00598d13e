//! Closes the ways out that Linux's namespaces leave open.
//!
//! A Unix socket in a read-only folder can still be connected to, a virtual machine's sockets and the
//! kernel's keyring belong to no namespace, and io_uring opens sockets without the usual call.

use std::collections::BTreeMap;
use std::error::Error;

use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

/// On x86-64, each call has a second number with this bit set.
const X32_BIT: i64 = 0x4000_0000;

/// The bits of a socket's type that are not flags.
const SOCKET_TYPE_MASK: u64 = 0xf;

/// Makes those calls fail in this process and in all that it starts.
pub fn restrict() -> Result<(), Box<dyn Error>> {
    // These families are confined to the sandbox's own network.
    let mut other_family = Vec::new();
    for family in [libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK] {
        other_family.push(argument(0, SeccompCmpOp::Ne, family)?);
    }
    // Programs use a pair of sockets as a pipe. Only a pair for datagrams can be aimed elsewhere,
    // and a raw one is the same thing under another name.
    let mut datagram_pairs = Vec::new();
    for kind in [libc::SOCK_DGRAM, libc::SOCK_RAW] {
        let is_kind = argument(1, SeccompCmpOp::MaskedEq(SOCKET_TYPE_MASK), kind)?;
        datagram_pairs.push(SeccompRule::new(vec![is_kind])?);
    }
    let always = Vec::new;
    let refused = [
        (libc::SYS_socket, vec![SeccompRule::new(other_family)?]),
        (libc::SYS_socketpair, datagram_pairs),
        (libc::SYS_io_uring_setup, always()),
        (libc::SYS_keyctl, always()),
        (libc::SYS_add_key, always()),
        (libc::SYS_request_key, always()),
    ];
    let mut rules = BTreeMap::new();
    for (call, when) in refused {
        #[allow(clippy::useless_conversion, reason = "it has 32 bits on some machines")]
        let call = i64::from(call);
        rules.insert(call | X32_BIT, always());
        rules.insert(call, when);
    }
    let filter = SeccompFilter::new(
        rules,
        SeccompAction::Allow,
        SeccompAction::Errno(libc::EPERM.unsigned_abs()),
        std::env::consts::ARCH.try_into()?,
    )?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}

fn argument(index: u8, test: SeccompCmpOp, value: i32) -> Result<SeccompCondition, BackendError> {
    let value = value.unsigned_abs().into();
    SeccompCondition::new(index, SeccompCmpArgLen::Dword, test, value)
}
