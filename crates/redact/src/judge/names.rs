//! What a name such as `DB_PASSWORD` or `nextPageToken` says about its value.

use bstr::ByteSlice;

use crate::text::{Text, WordSet, words};

/// The sort of secret that a name announces.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    /// Chosen by a person, so it can be any word.
    Password,
    /// Several words.
    Phrase,
    /// Chosen or generated.
    Secret,
    /// Generated.
    Token,
    /// A doubtful name, such as `MAPS_KEY`: only a long generated value counts.
    Key,
    /// A scheme and its credential.
    Authorization,
    /// A list of cookies.
    Cookie,
}

impl Class {
    pub(crate) fn kind(self) -> &'static str {
        match self {
            Self::Password | Self::Phrase => "password",
            Self::Secret => "secret",
            Self::Token | Self::Authorization => "token",
            Self::Key => "key",
            Self::Cookie => "cookie",
        }
    }
}

/// A name that announces a secret.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Name {
    pub class: Class,
    /// It is in capitals, as environment variables are.
    pub is_capitals: bool,
    /// It is `key` alone, which in most code is the key of a map.
    pub is_plain_key: bool,
    /// It is `pass` or `pwd` alone, which also mean a test's result and the working directory.
    pub is_ambiguous: bool,
}

/// Endings of a word, which may be glued to others as in `PGPASSWORD`.
const PASSWORD_ENDINGS: [&str; 4] = ["password", "passwd", "storepass", "keypass"];
static PASSWORDS: WordSet = WordSet::new(
    "pass pwd pw psw pswd pword psk passkey requirepass masterauth sshpass dbpass dbpwd rootpw \
     bindpw adminpass userpass smtppass senha passe passwort passcode kennwort wachtwoord",
);
static SECRETS: WordSet = WordSet::new("credential credentials creds secrets passwords");
static TOKENS: WordSet = WordSet::new(
    "auth bearer jwt apikey apikeys appkey accesskey secretkey privatekey privkey authkey \
     masterkey licensekey sessionid jsessionid phpsessid sessid fernet",
);
static SECRET_KEYS: WordSet = WordSet::new(
    "api secret private priv access auth encryption encrypt decryption crypt signing sign master \
     account license licence app application client consumer shared preshared subscription admin \
     service role session hmac jwt aes cipher fernet deploy write ingest integration functions \
     recovery unseal server developer webhook",
);
static OPEN_KEYS: WordSet = WordSet::new(
    "public pub publishable site cache idempotency idempotence primary foreign sort partition row \
     object bucket dedup dedupe lookup map hash index range group query storage lock routing \
     message msg record item entity resource host verify verifying verification gpg pgp kms \
     socket translation unique restore issue project file image asset node shard state event \
     ssh fingerprint build job task commit content blob tree search trace request doc parent \
     recv send list receive source target dest input output entry column",
);
static OPEN_TOKENS: WordSet = WordSet::new(
    "page next continuation pagination cursor sync resume cancel cancellation idempotency key \
     lock lease progress fencing change delta marker sequence eos bos pad unk sep mask cls \
     request correlation design color",
);
/// Words before a password that make it something else.
static OPEN_PASSWORDS: WordSet = WordSet::new(
    "hashed hash encrypted has is show hide forgot require requires use allow enable ask prompt \
     needs no invalid wrong missing incorrect weak render first second compiler lint existing \
     external label error err tests checks boarding two all any still should",
);
/// Words after the secret's own, which leave the meaning as it is.
static SUFFIXES: WordSet = WordSet::new(
    "value val data base b hex string str plain plaintext raw text prod production dev \
     development staging stage test live local old new current previous primary secondary backup \
     confirm confirmation again v bytes",
);
/// Words after the secret's own, which make the name describe it.
static PROPERTIES: WordSet = WordSet::new(
    "id ids name names file files path dir url uri endpoint host type kind hash hashed digest \
     sha md checksum fingerprint thumbprint length len size count limit ttl expiry expires \
     expiration ref arn version prefix suffix header field label pattern regex policy format \
     algorithm alg method mode provider address addr public pub chars charset alphabet mint \
     contract uuid guid commit rev revision error message domain user username email class sid \
     handle uid shasum cid",
);

impl Name {
    /// Whether `word` makes what follows it a fact about a secret, as `id` and `fingerprint` do.
    pub(crate) fn describes(word: &[u8]) -> bool {
        words(word).last().is_some_and(|last| PROPERTIES.has(last))
    }

    pub(crate) fn read(name: &[u8]) -> Option<Self> {
        // The last word that names a secret decides, with the word before it and those after it.
        let (mut previous, mut class, mut is_qualified) = (&[][..], None, false);
        for word in words(name.behind(name.len(), 120)) {
            if let Some(named) = class_of(word, previous) {
                class = named;
                is_qualified = !previous.is_empty();
            } else if PROPERTIES.has(word) {
                class = None;
            } else if !SUFFIXES.has(word) {
                class = class.and_then(|class| weakened(class, is_qualified));
            }
            previous = word;
        }
        if name.eq_ignore_ascii_case(b"1password") {
            return None;
        }
        // Vault's AppRole calls its password an id.
        if name.len() >= 15 && name.has(name.len() - 15, "vault_secret_id") {
            class = Some(Class::Token);
        }
        let is_capitals = !name.iter().any(u8::is_ascii_lowercase);
        let is_plain_key = class == Some(Class::Key) && !is_qualified && previous.has(0, "key");
        let word = &name[name.run(0, 2, |byte| byte == b'-')..];
        let is_ambiguous = word.eq_ignore_ascii_case(b"pass") || word.eq_ignore_ascii_case(b"pwd");
        Some(Self { class: class?, is_capitals, is_plain_key, is_ambiguous })
    }

    /// Reads the name of a file, a variable or a command, without a file's extension.
    pub(crate) fn of_file(name: &[u8]) -> Option<Self> {
        static EXTENSIONS: WordSet = WordSet::new("txt sh js ts py rb");
        let stem = name.rsplit_once_str(".").filter(|(_, extension)| EXTENSIONS.has(extension));
        Self::read(stem.map_or(name, |(stem, _)| stem))
    }

    /// Reads the label or the selector of a form's field, such as `Password input field`.
    pub(crate) fn of_field(label: &[u8]) -> Option<Self> {
        static OTHER_FIELDS: WordSet =
            WordSet::new("forgot hint link button error username search");
        let is_secret = |class: &Class| !matches!(class, Class::Key | Class::Cookie);
        let class = classes(label).find(is_secret).filter(|_| !OTHER_FIELDS.occurs_in(label))?;
        Some(Self::of_class(class))
    }

    pub(crate) fn of_class(class: Class) -> Self {
        Self { class, is_capitals: false, is_plain_key: false, is_ambiguous: false }
    }
}

/// The class of each secret's word in `sentence`, read with the word before it.
pub(crate) fn classes(sentence: &[u8]) -> impl Iterator<Item = Class> {
    let previous = std::iter::once(&[][..]).chain(words(sentence));
    words(sentence).zip(previous).filter_map(|(word, previous)| class_of(word, previous)?)
}

/// The class of a name that goes on after the secret's word: `PASSWORD_ADMIN` may hold a password,
/// but `PASSWORD_PROMPT` is as likely.
fn weakened(class: Class, is_qualified: bool) -> Option<Class> {
    match class {
        Class::Password => Some(Class::Token),
        Class::Cookie => None,
        Class::Key if !is_qualified => None,
        _ => Some(Class::Key),
    }
}

/// `None` for an ordinary word, and `Some(None)` for a secret's word that `previous` disarms.
fn class_of(word: &[u8], previous: &[u8]) -> Option<Option<Class>> {
    let is = |text: &str| word.eq_ignore_ascii_case(text.as_bytes());
    let follows = |text: &str| previous.eq_ignore_ascii_case(text.as_bytes());
    let ends = |text: &str| word.len() >= text.len() && word.has(word.len() - text.len(), text);
    let unless = |open: &WordSet, class| Some((!open.has(previous)).then_some(class));
    let is_password = PASSWORDS.has(word) || PASSWORD_ENDINGS.into_iter().any(ends);
    let class = match () {
        _ if is_password || (is("word") && follows("pass")) => {
            return unless(&OPEN_PASSWORDS, Class::Password);
        }
        _ if ends("secret") || SECRETS.has(word) => return unless(&OPEN_PASSWORDS, Class::Secret),
        _ if ends("token") || is("tokens") => return unless(&OPEN_TOKENS, Class::Token),
        _ if TOKENS.has(word) || ends("apikey") => Class::Token,
        _ if is("key") || is("keys") => match () {
            _ if follows("secret") => Class::Secret,
            _ if SECRET_KEYS.has(previous) => Class::Token,
            _ => return unless(&OPEN_KEYS, Class::Key),
        },
        _ if is("passphrase") || is("mnemonic") => Class::Phrase,
        _ if is("phrase") && ["pass", "seed", "recovery", "secret"].into_iter().any(follows) => {
            Class::Phrase
        }
        _ if is("salt") || is("pepper") || is("pat") || is("appid") => Class::Key,
        _ if (is("code") || is("codes")) && (follows("recovery") || follows("backup")) => {
            Class::Password
        }
        _ if is("authorization") => Class::Authorization,
        _ if is("seed") && ["totp", "otp", "mfa", "wallet"].into_iter().any(follows) => {
            Class::Token
        }
        _ if is("cookie") || is("cookies") || is("session") => Class::Cookie,
        _ => return None,
    };
    Some(Some(class))
}
