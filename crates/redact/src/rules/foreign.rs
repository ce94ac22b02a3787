//! Secrets that are told in a language whose grammar the rules do not follow.

use std::ops::Range;

use bstr::ByteSlice;

use super::answers;
use super::prose::LINKS;
use super::scan::Scan;
use crate::judge::{Class, Place, is_english};
use crate::text::{Text, WordSet, is_alnum, is_blank, words};

/// Words for a password. Only ASCII matches in any case, so some lack their first letter.
pub(super) const PASSWORDS: &str = "passwort,kennwort,mot de passe,mdp ,mdp:,contraseña,contrasena,\
    clave ,clave:,senha,palavra-passe,wachtwoord,hasło,hasłem,haslo,heslo,jelszó,jelszav,parola,\
    lösenord,passord,adgangskode,kodeord,salasana,lozinka,şifre,Şifre,sifre,sandi ,sandi:,sandinya,ật khẩu,арол,ПАРОЛ,ωδικό,\
    密码,密碼,口令,パスワード,パスは,暗証番号,비밀번호,비번,암호는,암호:,패스워드,كلمة المرور,كلمة السر,رمز عبور,סיסמ,\
    पासवर्ड,รหัสผ่าน";
/// Words for a key or a token.
pub(super) const TOKENS: &str = "密钥,秘钥,密鑰,金鑰,令牌,apiキー,トークン,シークレット,api 키,토큰,токен,Токен,\
    ключ ,ключ:,clé api,clé d'api,clé secrète,jeton,api-schlüssel,chave ,chiave api";

/// Endings and signs that the secret follows directly.
const SIGNS: [&str; 14] =
    [":", "=", "：", "是", "为", "為", "成", "は", "を", "는", "은", "—", "–", "คือ"];
/// Words for "as", between a secret and the word for it.
const AS: [&str; 10] = ["als", "comme", "como", "come", "jako", "som", "как", "作为", "作為", "当"];
/// What follows `clave` when it is the key of a table.
const OTHER_KEYS: [&str; 5] = ["primaria", "foránea", "ajena", "única", "pública"];
/// Words before the name of a place, a product or a time.
static PREPOSITIONS: WordSet = WordSet::new(
    "seit unter bei von vom im für sur dans depuis chez de du del desde usa do da no su di van op \
     voor w dla od от в для из 在",
);
const REACH: usize = 120;

/// Whether the English word `password` goes on in another language, with `ending` or after it.
pub(super) fn follows(text: &[u8], ending: Range<usize>) -> bool {
    let is_prose = |byte: u8| byte.is_ascii_lowercase() || byte == b' ' || !byte.is_ascii();
    let clause = &text[ending.end..text.run(ending.end, 40, is_prose)];
    // Its last word may be the start of the secret.
    let words_before = clause.rsplit_once_str(" ").map_or(&[][..], |(words, _)| words);
    let is_foreign = match &text[ending.clone()] {
        b"" => !clause.is_ascii() || words(words_before).next().is_some(),
        ending => ending == b"nya",
    };
    is_foreign
        && !words(words_before).any(is_english)
        && !text.line_after(ending.end).contains(&b'|')
}

/// The first word after the one at `word`, in its sentence, that looks like a secret of `class`.
pub(super) fn told(scan: &mut Scan<'_>, class: Class, word: Range<usize>) {
    let text = scan.text;
    let read_to = usize::from(class == Class::Token);
    // The search from an earlier word has covered all that closely follows this one.
    if word.end + REACH / 2 < scan.read_to.clause[read_to] {
        return;
    }
    // German and Dutch glue it to other words; elsewhere that is chance, as in `enclave`.
    let is_glued = is_alnum(text.before(word.start)) && is_alnum(text[word.start]);
    if is_glued && !matches!(text[word.end - 1] | 0x20, b't' | b'd') {
        return;
    }
    let line = text.line_after(word.end);
    if OTHER_KEYS.iter().any(|kind| line.starts_with_str(kind))
        || told_before(scan, class, word.start)
    {
        return;
    }
    let near = line.ahead(0, REACH);
    let stops = [". ", "。", "；", "? ", "？"].iter().filter_map(|stop| near.find(stop));
    let limit = word.end + stops.min().unwrap_or(near.len());
    // Past the word's own ending, as in `паролем` and `sandinya`.
    let is_letter = |byte: u8| byte.is_ascii_alphabetic() || (0x80..0xe0).contains(&byte);
    let has_ending = text.before(word.end) != b' ' && text.at(word.start) < 0xe0;
    let first = if has_ending { text.run(word.end, 12, is_letter) } else { word.end };
    let mut at = first;
    while at < limit {
        let is_cjk = text[at] >= 0xe0;
        let starts_word = !(0x80..0xc0).contains(&text[at]) && !b" :=".contains(&text[at]);
        let value = if starts_word && !text.has(at, "\":") { scan.value(at) } else { None };
        let Some(value) = value.filter(|value| value.is_quoted || !is_cjk) else {
            at += 1;
            continue;
        };
        let lead = text[first..at].trim_ascii_end();
        let last = lead.rsplit(|&byte| is_blank(byte)).next().unwrap_or_default();
        let is_linked =
            lead.is_empty() || LINKS.has(last) || SIGNS.iter().any(|sign| lead.ends_with_str(sign));
        let is_cited = value.is_quoted && text.before(value.span.start) != b'`';
        let is_secret = if is_linked {
            scan.offer_value(class, Place::Told, &value)
                || (is_cited && scan.offer_value(class, Place::Line, &value))
        } else {
            !PREPOSITIONS.has(last) && scan.offer_value(class, Place::Stray, &value)
        };
        if is_secret {
            return;
        }
        at = value.after().max(at + 1);
    }
    scan.read_to.clause[read_to] = limit;
    if [":", "?", "：", "？"].iter().any(|sign| line.trim_ascii_end().ends_with_str(sign))
        && let Some(value) = answers::value_below(scan, word.end)
    {
        scan.offer_value(class, Place::Stray, &value);
    }
}

/// `nimm … als Passwort`, where the word for it starts at `at`.
fn told_before(scan: &mut Scan<'_>, class: Class, at: usize) -> bool {
    let text = scan.text;
    let lead = text.behind(at, 12).trim_ascii_end();
    let Some(link) = AS.iter().find(|link| lead.ends_with_str(link)) else { return false };
    let end = text.run_back(text.run_back(at, 1, is_blank).saturating_sub(link.len()), 1, is_blank);
    let start = text.run_back(end, 80, |byte| byte.is_ascii_graphic());
    start < end
        && scan.value(start).is_some_and(|value| scan.offer_value(class, Place::Stray, &value))
}
