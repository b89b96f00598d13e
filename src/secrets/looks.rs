//! Whether text looks machine-made, judged by its characters alone.
//!
//! The measure is the share of *odd pairs* among neighbouring characters. A pair is odd if words seldom have it: two
//! letters such as `qz`, a capital after a small letter, or a letter next to a digit. `getUserAccountById` has 5 odd
//! pairs in 17. Random letters and digits have about 7 in 10. Entropy cannot tell these apart at such lengths.

use super::words::{has_both_cases, has_digit, runs};

/// For each letter from `a` to `z`, the letters that commonly follow it in English and in code.
#[rustfmt::skip]
const COMMON_FOLLOWERS: [&str; 26] = [
    "bcdfgiklmnprstuvwxy", "aceijlorsuy", "acefhiklorstuy", "abdegilorsuy", "abcdefgilmnopqrstvwxy", "aefilortuy",
    "aeghilnorsu", "aeiortu", "abcdefgklmnoprstvxz", "aeos", "aeis", "adeilopstuvy", "abeilmopsu", "acdefgiklnostuvy",
    "abcdfgiklmnoprstuvw", "aehiloprstuy", "u", "acdefgiklmnoprstuvy", "acehiklmopstuy", "acdefhilmoprstuwy",
    "abcdefgilmnprst", "aeio", "aehinors", "aceipt", "imnopst", "ae",
];

fn is_odd_pair(first: u8, second: u8) -> bool {
    if first.is_ascii_digit() || second.is_ascii_digit() {
        return true;
    }
    if first.is_ascii_lowercase() && second.is_ascii_uppercase() {
        return true;
    }
    // Neither filler such as `xxxx` nor the alphabet in order is random.
    if second == first || second == first + 1 {
        return false;
    }
    let followers = COMMON_FOLLOWERS[usize::from(first.to_ascii_lowercase() - b'a')];
    !followers.as_bytes().contains(&second.to_ascii_lowercase())
}

/// The pairs of neighbouring letters and digits in a text. Two digits say nothing, and are not counted.
struct Pairs {
    all: usize,
    odd: usize,
}

impl Pairs {
    fn of(text: &str) -> Self {
        let mut pairs = Self { all: 0, odd: 0 };
        for pair in text.as_bytes().windows(2) {
            let counts =
                pair.iter().all(u8::is_ascii_alphanumeric) && !pair.iter().all(u8::is_ascii_digit);
            if counts {
                pairs.all += 1;
                pairs.odd += usize::from(is_odd_pair(pair[0], pair[1]));
            }
        }
        pairs
    }

    fn percent_odd(&self) -> usize {
        100 * self.odd / self.all.max(1)
    }
}

/// Whether `text` is more like random characters than like words. The shorter it is, the odder it must be.
pub fn is_scrambled(text: &str) -> bool {
    let pairs = Pairs::of(text);
    let needed = match pairs.all {
        0..7 => return false,
        7..14 => 55,
        14..19 => 48,
        19..30 => 44,
        _ => 40,
    };
    pairs.percent_odd() >= needed
}

/// Whether `text` reads as words and numbers, as `services` and `my-file-2` do.
pub fn is_wordy(text: &str) -> bool {
    let is_one_word = text.len() <= 10 && text.bytes().all(|byte| byte.is_ascii_lowercase());
    is_one_word || Pairs::of(text).percent_odd() <= 25
}

/// Whether `run` is hexadecimal, with both digits and letters.
pub fn is_hex(run: &str) -> bool {
    let digits = run.strip_prefix("0x").unwrap_or(run);
    digits.bytes().all(|byte| byte.is_ascii_hexdigit())
        && has_digit(digits)
        && !digits.bytes().all(|byte| byte.is_ascii_digit())
}

const UUID_LENGTH: usize = 36;

fn is_uuid(text: &str) -> bool {
    let fits = |(index, byte): (usize, u8)| match index {
        8 | 13 | 18 | 23 => byte == b'-',
        _ => byte.is_ascii_hexdigit(),
    };
    text.len() == UUID_LENGTH && text.bytes().enumerate().all(fits)
}

fn ends_with_uuid(text: &str) -> bool {
    let start = text.len().saturating_sub(UUID_LENGTH);
    text.get(start..).is_some_and(is_uuid)
}

/// Whether `text` is so long and so scrambled that it is a token wherever it stands. Hexadecimal does not count, since
/// hashes look the same.
pub fn is_long_random(text: &str) -> bool {
    let mut run_count = 0;
    let mut characters = 0;
    for run in runs(text) {
        if is_hex(run) && run.len() >= 12 {
            continue;
        }
        let is_long = run.len() >= 20 || run.len() >= 16 && has_both_cases(run) && has_digit(run);
        if is_long && is_scrambled(run) {
            return true;
        }
        run_count += 1;
        characters += run.len();
    }
    // Base64 is broken up by a few signs. Names such as `Llama-3.1-70B-Q4_K_M` have many more.
    let needed = if characters >= 28 { 48 } else { 55 };
    characters >= 20
        && characters >= 6 * run_count
        && has_both_cases(text)
        && Pairs::of(text).percent_odd() >= needed
}

/// Whether `text` is machine-made: a token, a hash or a UUID. Only its place can say which.
pub fn is_opaque(text: &str) -> bool {
    let is_opaque_run = |run: &str| {
        let is_long_number = run.len() >= 20 && run.bytes().all(|byte| byte.is_ascii_digit());
        is_long_number || run.len() >= 12 && (is_hex(run) || is_scrambled(run))
    };
    ends_with_uuid(text) || runs(text).any(is_opaque_run) || is_long_random(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_names_are_not_random() {
        for name in [
            "getUserAccountByIdAndTenantId2",
            "Qwen2VLForConditionalGeneration",
            "CreateD3D11DeviceAndSwapChain",
            "Meta-Llama-3.1-70B-Instruct-Q4_K_M",
            "abcdefghijklmnopqrstuvwxyz0123456789",
            "x86_64-unknown-linux-musl",
        ] {
            assert!(!is_long_random(name), "{name}");
        }
    }

    #[test]
    fn nearly_all_random_tokens_are() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut found = 0;
        for _ in 0..1000 {
            let token: String = (0..24).map(|_| random.alphanumeric()).collect();
            found += usize::from(is_long_random(&token));
        }
        assert!(found >= 990, "{found}");
    }
}
