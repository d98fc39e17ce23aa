//! Bracket expressions: `[a-z]`, `[^,]`, `[[:alpha:]]`, `[[.hyphen.]]`.

use super::{ByteSet, Parse, Parser, perl_class};

const UNBALANCED: &str = "brackets ([ ]) not balanced";
const BAD_RANGE: &str = "invalid character range";
const BAD_CLASS: &str = "invalid character class";
const BAD_ELEMENT: &str = "invalid collating element";

/// POSIX's names for the characters 0 to 64, with `/` between synonyms.
const NAMES_FROM_NUL: &str = "NUL SOH STX ETX EOT ENQ ACK BEL/alert BS/backspace HT/tab LF/newline \
    VT/vertical-tab FF/form-feed CR/carriage-return SO SI DLE DC1 DC2 DC3 DC4 NAK SYN ETB CAN EM SUB \
    ESC IS4/FS IS3/GS IS2/RS IS1/US space exclamation-mark quotation-mark number-sign dollar-sign \
    percent-sign ampersand apostrophe left-parenthesis right-parenthesis asterisk plus-sign comma \
    hyphen/hyphen-minus period/full-stop slash/solidus zero one two three four five six seven eight \
    nine colon semicolon less-than-sign equals-sign greater-than-sign question-mark commercial-at";
const NAMES_FROM_BRACKET: &str = "left-square-bracket backslash/reverse-solidus right-square-bracket \
    circumflex/circumflex-accent underscore/low-line grave-accent";
const NAMES_FROM_BRACE: &str =
    "left-brace/left-curly-bracket vertical-line right-brace/right-curly-bracket tilde DEL";

pub(super) fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

impl Parser<'_> {
    /// Parses what follows the opening bracket.
    pub(super) fn bracket(&mut self) -> Parse<ByteSet> {
        let negated = self.eat(b"^");
        let mut set = ByteSet::EMPTY;
        if let [first @ (b']' | b'-'), rest @ ..] = self.rest {
            (set, self.rest) = (ByteSet::of(*first), rest);
        }
        while !matches!(self.rest, [] | [b']', ..] | [b'-', b']', ..]) {
            set = set.union(self.bracket_term()?);
        }
        if self.eat(b"-") {
            set = set.union(ByteSet::of(b'-'));
        }
        if !self.eat(b"]") {
            return Err(UNBALANCED);
        }
        if self.builder.dialect.ignore_case {
            set = set.with_both_cases();
        }
        Ok(if negated { set.negated() } else { set })
    }

    fn bracket_term(&mut self) -> Parse<ByteSet> {
        if self.eat(b"[:") {
            return self.named_class();
        }
        if self.eat(b"[=") {
            if matches!(self.rest, [b'-' | b']', ..]) {
                return Err(BAD_ELEMENT);
            }
            return self.collating_element(b"=]").map(ByteSet::of);
        }
        match *self.rest {
            [b'-', ..] => return Err(BAD_RANGE),
            [b'\\', letter, ..] if !self.builder.dialect.perl_escapes => {
                self.note_plain_escape(letter)
            }
            [b'\\', letter, ..] => {
                if let Some(class) = perl_class(letter) {
                    self.rest = &self.rest[2..];
                    return Ok(class);
                }
            }
            _ => {}
        }
        let first = self.bracket_symbol()?;
        let last = match self.rest {
            [b'-', next, ..] if *next != b']' => {
                self.next();
                self.bracket_symbol()?
            }
            _ => first,
        };
        // FileCheck orders the ends as signed characters.
        let range = first.cast_signed()..=last.cast_signed();
        if range.is_empty() {
            return Err(BAD_RANGE);
        }
        Ok(if first <= last {
            ByteSet::of_range(first..=last)
        } else {
            range.map(i8::cast_unsigned).collect()
        })
    }

    fn bracket_symbol(&mut self) -> Parse<u8> {
        if self.eat(b"[.") {
            return self.collating_element(b".]");
        }
        if self.builder.dialect.perl_escapes {
            self.eat(b"\\");
        }
        self.next().ok_or(UNBALANCED)
    }

    fn named_class(&mut self) -> Parse<ByteSet> {
        let length = self
            .rest
            .iter()
            .take_while(|byte| byte.is_ascii_alphabetic())
            .count();
        let (name, rest) = self.rest.split_at(length);
        let test: fn(&u8) -> bool = match name {
            b"alnum" => u8::is_ascii_alphanumeric,
            b"alpha" => u8::is_ascii_alphabetic,
            b"blank" => |byte| matches!(byte, b' ' | b'\t'),
            b"cntrl" => |byte| *byte != 0 && byte.is_ascii_control(),
            b"digit" => u8::is_ascii_digit,
            b"graph" => u8::is_ascii_graphic,
            b"lower" => u8::is_ascii_lowercase,
            b"print" => |byte| *byte == b' ' || byte.is_ascii_graphic(),
            b"punct" => u8::is_ascii_punctuation,
            b"space" => is_space,
            b"upper" => u8::is_ascii_uppercase,
            b"xdigit" => u8::is_ascii_hexdigit,
            _ => return Err(BAD_CLASS),
        };
        self.rest = rest.strip_prefix(b":]").ok_or(BAD_CLASS)?;
        Ok(ByteSet::of_ascii(test))
    }

    fn collating_element(&mut self, closing: &[u8]) -> Parse<u8> {
        let length = memchr::memmem::find(self.rest, closing).ok_or(UNBALANCED)?;
        let name = &self.rest[..length];
        self.rest = &self.rest[length + closing.len()..];
        if let [byte] = name {
            return Ok(*byte);
        }
        [
            (0, NAMES_FROM_NUL),
            (b'[', NAMES_FROM_BRACKET),
            (b'{', NAMES_FROM_BRACE),
        ]
        .into_iter()
        .flat_map(|(first, names)| names.split(' ').zip(first..))
        .find(|(synonyms, _)| {
            synonyms
                .split('/')
                .any(|synonym| synonym.as_bytes() == name)
        })
        .map(|(_, byte)| byte)
        .ok_or(BAD_ELEMENT)
    }
}
