//! The options that an engine lists, reads and sets.

use std::fmt;

use crate::error::{Error, Result, quoted};

/// Mzinga.Viewer drops empty fields, so empty text needs a spelling. UCI has this one.
const EMPTY_TEXT: &str = "<empty>";

/// The value of an [`EngineOption`].
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub enum Value {
    /// `True` or `False`.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A finite number.
    Double(f64),
    /// Text without `;` or control characters.
    Text(String),
}

/// Mzinga.Viewer reads numbers in its user's locale, so no decimal point is written: 2.5 is `25E-1`.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => f.write_str(if *value { "True" } else { "False" }),
            Self::Int(value) => value.fmt(f),
            Self::Double(value) => match value.to_string().split_once('.') {
                None => value.fmt(f),
                Some((whole, fraction)) => {
                    let digits = format!("{}{fraction}", whole.trim_start_matches('-'));
                    let sign = if *value < 0.0 { "-" } else { "" };
                    write!(f, "{sign}{}E-{}", digits.trim_start_matches('0'), fraction.len())
                }
            },
            Self::Text(text) => f.write_str(if text.is_empty() { EMPTY_TEXT } else { text }),
        }
    }
}

/// A UHP option. It displays as its line in the reply to `options`.
#[derive(Clone, Debug)]
pub struct EngineOption {
    name: String,
    value: Value,
    /// The host's own spelling of a `Double`, which it can surely read again.
    spelling: Option<String>,
    default: Value,
    allowed: Vec<Value>,
}

impl EngineOption {
    /// An option of its default's type. `allowed` is a number's least and greatest value, or the
    /// choices of a text, or empty for any value.
    pub fn new(name: &str, default: Value, allowed: &[Value]) -> Result<Self> {
        if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_graphic() && byte != b';') {
            let name = quoted(name);
            let message = format!("an option's name is one word of ASCII without ';', not {name}");
            return Err(Error::Invalid(message));
        }
        let (name, value, allowed) = (name.into(), default.clone(), allowed.to_vec());
        let option = Self { name, value, spelling: None, default, allowed };
        for value in option.allowed.iter().chain([&option.default]) {
            option.set_to(&value.to_string())?;
        }
        Ok(option)
    }

    /// Its name, which hosts may write in any letter case.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its present value.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// This option with the value that `text` spells, if it can hold that.
    pub fn set_to(&self, text: &str) -> Result<Self> {
        let refusal =
            |wanted: &str, given: &str| Error::Invalid(format!("{} {wanted} {given}", self.name));
        let refused = |wanted: &str| refusal(wanted, &quoted(text));
        let value = match self.default {
            Value::Bool(_) => Value::Bool(
                text.to_lowercase().parse().map_err(|_| refused("must be True or False, not"))?,
            ),
            Value::Int(_) => {
                Value::Int(text.parse().map_err(|_| refused("must be a whole number, not"))?)
            }
            Value::Double(_) => {
                let number = text.replace(',', ".").parse().ok().filter(|n: &f64| n.is_finite());
                Value::Double(number.ok_or_else(|| refused("must be a number, such as 2.5, not"))?)
            }
            Value::Text(_) if text.contains(|c: char| c == ';' || c.is_control()) => {
                return Err(refused("can't hold ';' or a control character:"));
            }
            Value::Text(_) if self.allowed.is_empty() => {
                Value::Text(if text == EMPTY_TEXT { "" } else { text }.into())
            }
            Value::Text(_) => {
                let choices: Vec<_> = self.allowed.iter().map(Value::to_string).collect();
                let exact = choices.iter().position(|choice| choice == text);
                let alike = || {
                    choices.iter().position(|choice| choice.to_lowercase() == text.to_lowercase())
                };
                let wanted = format!("must be one of {}, not", choices.join(", "));
                self.allowed[exact.or_else(alike).ok_or_else(|| refused(&wanted))?].clone()
            }
        };
        if let (Value::Int(_) | Value::Double(_), [least, most]) = (&value, &self.allowed[..])
            && !(least..=most).contains(&&value)
        {
            let [least, most, value] = [least, most, &value].map(|number| match number {
                Value::Double(number) => number.to_string(),
                other => other.to_string(),
            });
            return Err(refusal(&format!("must be from {least} to {most}, not"), &value));
        }
        let spelling = matches!(value, Value::Double(_)).then(|| text.into());
        Ok(Self { value, spelling, ..self.clone() })
    }
}

impl fmt::Display for EngineOption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.default {
            Value::Bool(_) => "bool",
            Value::Int(_) => "int",
            Value::Double(_) => "double",
            Value::Text(_) => "enum",
        };
        let value = self.spelling.clone().unwrap_or_else(|| self.value.to_string());
        write!(f, "{};{kind};{value};{}", self.name, self.default)?;
        let mut allowed: Vec<_> = self.allowed.iter().collect();
        // The protocol has no type for free text, and Mzinga.Viewer stops at an unknown one.
        if kind == "enum" && allowed.is_empty() {
            allowed = vec![&self.default, &self.value];
            allowed.dedup();
        }
        allowed.iter().try_for_each(|value| write!(f, ";{value}"))
    }
}
