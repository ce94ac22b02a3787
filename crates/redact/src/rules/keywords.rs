//! The pass that finds keywords, and hands each to its rule.

use super::{Scan, commands, documents, logins, mentions, private_keys, prose, urls};
use crate::marker;
use crate::text::Text;

#[derive(Clone, Copy)]
enum Rule {
    Name,
    ForeignName,
    Marker,
    Url,
    UrlParameter,
    DataSource,
    Flag,
    SlashFlag,
    Connect,
    Pipe,
    Sqlplus,
    Command,
    UserCommand,
    StoreCommand,
    Account,
    Login,
    Sql,
    Armour,
    KeyBody,
    StaticKey,
    Putty,
    KubernetesData,
    WebKey,
    Pgpass,
}

/// Each rule with its keywords, in lower case and separated by commas.
const RULES: [(Rule, &str); 24] = [
    (
        Rule::Name,
        "pass,pw,psw,psk,appid,hmac,seed,fernet,secret,token,key,auth,cred,\
         cookie,bearer,jwt,_pat,sess,salt,pepper,mnemonic,phrase,senha,kennwort,wachtwoord",
    ),
    (
        Rule::ForeignName,
        "密码,密碼,口令,密钥,秘钥,令牌,apiキー,トークン,hasło,パスワード,비밀번호,ароль,contraseña",
    ),
    (Rule::Marker, marker::OPENING),
    (Rule::Url, "://"),
    (Rule::UrlParameter, "sig=,signature=,code=,response="),
    (Rule::DataSource, "@tcp(,:thin:"),
    (Rule::Flag, " -"),
    (Rule::SlashFlag, " /p"),
    (Rule::Connect, "connect(,pdo(,wifi.begin("),
    (Rule::Pipe, "echo ,printf "),
    (Rule::Sqlplus, "sqlplus "),
    (
        Rule::Command,
        "-securestring ,snmp-server community ,rocommunity ,rwcommunity ,pragma key =,sonar.login=",
    ),
    (Rule::UserCommand, "add_user ,change_password ,net user ,/user:,wpa_passphrase "),
    (Rule::StoreCommand, "alias set ,host add "),
    (
        Rule::Account,
        "user add ,adduser,useradd,createuser,create_user,superuser,setuser ,btoa(,.hash(,hashpw(,hashsync(",
    ),
    (Rule::Login, "login,log in,logged in,sign in,getconnection"),
    (Rule::Sql, "identified "),
    (Rule::Armour, "private key"),
    (Rule::KeyBody, "mii,mhccaqee,migh,mc4caqaw,b3blbnnzac1rzxkt"),
    (Rule::StaticKey, "-begin openvpn "),
    (Rule::Putty, "private-lines:"),
    (Rule::KubernetesData, "data:,data\""),
    (Rule::WebKey, "\"kty\""),
    (Rule::Pgpass, ":5432:,:5433:,:6432:,:6543:,*:*:"),
];

/// The keywords, and for each of their first four bytes the set of keywords that allow it there.
/// Two keywords share each bit of a set.
struct Table {
    allowed: [[u64; 256]; 4],
    /// The index into [`RULES`], and the keyword's start and end in that rule's list.
    keywords: [[u8; 3]; 128],
}

static TABLE: Table = {
    let mut table = Table { allowed: [[0; 256]; 4], keywords: [[0; 3]; 128] };
    let (mut rule, mut id) = (0, 0);
    while rule < RULES.len() {
        let list = RULES[rule].1.as_bytes();
        let mut start = 0;
        while start < list.len() {
            let mut end = start;
            while end < list.len() && list[end] != b',' {
                end += 1;
            }
            assert!(end < 256);
            table.keywords[id] = [rule as u8, start as u8, end as u8];
            let mut cell = 0;
            while cell < 4 * 256 {
                let (place, byte) = (cell / 256, cell % 256);
                if start + place >= end || list[start + place] == (byte as u8).to_ascii_lowercase()
                {
                    table.allowed[place][byte] |= 1 << (id % 64);
                }
                cell += 1;
            }
            (id, start) = (id + 1, end + 1);
        }
        rule += 1;
    }
    table
};

pub(super) fn scan(scan: &mut Scan<'_>) {
    let [first, second, third, fourth] = &TABLE.allowed;
    // The keywords whose first one, two and three bytes end at the previous byte.
    let (mut one, mut two, mut three) = (0, 0, 0);
    for (at, &byte) in scan.text.iter().enumerate() {
        let byte = usize::from(byte);
        let four = three & fourth[byte];
        (one, two, three) = (first[byte], one & second[byte], two & third[byte]);
        if four != 0 {
            confirm(scan, at - 3, four);
        }
    }
}

#[inline(never)]
fn confirm(scan: &mut Scan<'_>, at: usize, mut candidates: u64) {
    while candidates != 0 {
        let bit = candidates.trailing_zeros() as usize;
        candidates &= candidates - 1;
        for keyword in [TABLE.keywords[bit], TABLE.keywords[bit + 64]] {
            let [rule, start, end] = keyword.map(usize::from);
            let (rule, list) = RULES[rule];
            let is_in_secret = scan.found.last().is_some_and(|last| last.span.contains(&at));
            if start < end && scan.text.has(at, &list[start..end]) && !is_in_secret {
                run(scan, rule, at, at + end - start);
            }
        }
    }
}

fn run(scan: &mut Scan<'_>, rule: Rule, at: usize, end: usize) {
    match rule {
        Rule::Name if at < scan.resume => {}
        Rule::Name => mentions::name(scan, at),
        Rule::ForeignName => prose::foreign(scan, at..end),
        Rule::Marker => scan.resume = scan.resume.max(marker::end(scan.text, at).unwrap_or(0)),
        Rule::Url => urls::user_info(scan, end),
        Rule::UrlParameter => urls::signature(scan, at, end),
        Rule::DataSource => urls::data_source(scan, at, end),
        Rule::Flag => commands::flag(scan, at + 1),
        Rule::SlashFlag => commands::likely_password(scan, at + 1),
        Rule::Connect => logins::connect(scan, end),
        Rule::Pipe => commands::pipe(scan, end),
        Rule::Sqlplus => urls::slashed_login(scan, end),
        Rule::Command => commands::positional(scan, end, 0),
        Rule::UserCommand => commands::positional(scan, end, 1),
        Rule::StoreCommand => commands::positional(scan, end, 3),
        Rule::Account => prose::strong_nearby(scan, end),
        Rule::Login => logins::login(scan, at..end),
        Rule::Sql => prose::sql(scan, end),
        Rule::Armour => private_keys::armour(scan, at, end),
        Rule::KeyBody => private_keys::bare(scan, at),
        Rule::StaticKey => private_keys::static_key(scan, end),
        Rule::Putty => private_keys::putty(scan, end),
        Rule::KubernetesData => documents::kubernetes_data(scan, at),
        Rule::WebKey => documents::web_key(scan, at),
        Rule::Pgpass => documents::pgpass(scan, at, end),
    }
}
