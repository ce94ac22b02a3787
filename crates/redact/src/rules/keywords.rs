//! The keywords, each with the rule that runs where it occurs.

use std::ops::Range;

use super::calls::{self, Takes};
use super::matcher::Matcher;
use super::scan::Scan;
use super::{
    answers, asking, documents, flags, foreign, forms, mentions, operands, private_keys, prose,
    stores, unnamed, urls,
};
use crate::judge::{Class, Place};
use crate::marker;

type Rule = fn(&mut Scan<'_>, Range<usize>);

/// Keywords are in lower case, with commas between them.
static RULES: &[(&str, Rule)] = &[
    (
        "pass,pw,psw,psk,appid,hmac,seed,fernet,secret,token,key,auth,cred,cookie,bearer,jwt,_pat,\
         salt,pepper,mnemonic,phrase,senha,kennwort,wachtwoord,recovery code,backup code",
        |scan, word| mentions::name(scan, word.start),
    ),
    ("sess", mentions::session),
    (marker::OPENING, |scan, word| {
        let end = marker::end(scan.text, word.start).unwrap_or(0);
        scan.read_to.names = scan.read_to.names.max(end);
    }),
    // Sentences.
    (foreign::PASSWORDS, |scan, word| foreign::told(scan, Class::Password, word)),
    (foreign::TOKENS, |scan, word| foreign::told(scan, Class::Token, word)),
    ("login,log in,logged in,sign in,signed in,signin,sign_in,log_in,logon", mentions::login),
    ("identified ", |scan, word| prose::sql(scan, word.end)),
    // Calls.
    (
        "user(,user.create,basic(,createuser,create_user,admin(,register,signup,sign_up,connect(,\
         connection(,bind(,bind_s(,pdo(,ftp(,sequelize(,wifi.begin(,mysqli(",
        |scan, word| calls::call(scan, Takes::Account, word),
    ),
    (
        "bcrypt,scrypt,pbkdf2,argon2,hash::make,hashpw,encoder.,encoder(),.hash(, crypt(",
        |scan, word| {
            operands::last(scan, word.end, 1);
            calls::call(scan, Takes::Password, word);
        },
    ),
    ("client(,api(,wallet(,cipheriv(,.init(", |scan, word| calls::call(scan, Takes::Key, word)),
    ("encrypt,decrypt", |scan, word| calls::call(scan, Takes::SigningKey, word)),
    ("btoa(,buffer.from(,b64encode(", |scan, word| calls::encoded_pair(scan, word.end)),
    ("\".tochararray", |scan, word| calls::char_array(scan, word.start)),
    (" / ", unnamed::after_slash),
    ("admin,root", unnamed::after_user),
    // Forms.
    (
        "fill @e,fill e,type @e,keyboard.type(,input text ,-use input ,\
         \"action\": \"type\",\"action\":\"type\",\"uid\",\"ref\"",
        |scan, word| forms::unlabelled(scan, word.end),
    ),
    ("••", forms::bullets),
    // Commands.
    (" -", |scan, word| flags::flag(scan, word.start + 1)),
    (" /p", |scan, word| flags::likely_password(scan, word.start + 1)),
    ("echo ,printf ", |scan, word| stores::echoed(scan, word.end)),
    ("<<<", stores::here_string),
    ("secret,vault , kv , keys ", |scan, word| stores::command(scan, word, true)),
    (" env ,env:,variable,config ,-parameter ", |scan, word| stores::command(scan, word, false)),
    (asking::PRINTERS, |scan, word| answers::below(scan, word.start)),
    (
        "-securestring ,snmp-server community ,rocommunity ,rwcommunity ,pragma key =,sonar.login=,\
         encrypt_string ,operator unseal ",
        |scan, word| operands::nth(scan, word.end, 0),
    ),
    ("add_user ,change_password ,net user ,/user:,wpa_passphrase ", |scan, word| {
        operands::nth(scan, word.end, 1);
    }),
    ("alias set ,host add ", |scan, word| operands::nth(scan, word.end, 3)),
    (
        "user add ,user create ,users add ,users create ,user:create,user:add,adduser,useradd,\
         add-user,add_user,createuser,create-user,create_user,create-admin,create_admin,superuser,\
         http-basic.,-setairportnetwork,authenticate, register ",
        |scan, word| operands::last(scan, word.end, 2),
    ),
    (" obscure , upwd ", |scan, word| operands::last(scan, word.end, 1)),
    (" on >", |scan, word| scan.offer_at(Class::Password, Place::Stray, word.end)),
    // URLs.
    ("://", |scan, word| urls::user_info(scan, word.end)),
    ("sig=,signature=,code=,response=", |scan, word| urls::signature(scan, word.start, word.end)),
    ("@tcp(,:thin:", |scan, word| urls::data_source(scan, word.start, word.end)),
    ("sqlplus ", |scan, word| urls::slashed_login(scan, word.end)),
    // Files.
    ("private key", |scan, word| private_keys::armour(scan, word.start, word.end)),
    ("mii,mhccaqee,migh,mc4caqaw,b3blbnnzac1rzxkt", |scan, word| {
        private_keys::bare(scan, word.start)
    }),
    ("-begin openvpn ", |scan, word| private_keys::static_key(scan, word.end)),
    ("private-lines:", |scan, word| private_keys::putty(scan, word.end)),
    ("data:,data\"", |scan, word| documents::kubernetes_data(scan, word.start)),
    ("\"kty\"", |scan, word| documents::web_key(scan, word.start)),
    (":5432:,:5433:,:6432:,:6543:,*:*:", |scan, word| {
        documents::pgpass(scan, word.start, word.end)
    }),
];

static MATCHER: Matcher = Matcher::new(RULES);

pub(super) fn scan(scan: &mut Scan<'_>) {
    MATCHER.find(scan.text, |list, word| {
        let is_in_secret = scan.found.last().is_some_and(|last| last.span.contains(&word.start));
        if !is_in_secret {
            RULES[list].1(scan, word);
        }
    });
}
