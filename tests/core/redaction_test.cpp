#include "core/base/redaction.h"
#include "core/base/redaction/cuts.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "tests/support/properties.h"

#include <gmock/gmock.h>

#include <random>

namespace stillgreen {
namespace {

/// Lines with each secret between « and ». The tokens are made up, and a `¦` keeps scanners from reporting
/// them.
const std::vector<std::string> linesWithSecrets{
    // Variables and settings
    "API_TOKEN=«abc123» next",
    "+ export DB_PASS=«hunter»",
    "PGPASSWORD=«123456» MYSQL_PWD=«x» SSHPASS=«sesame» SMTP_PW=«sesame» backup.sh",
    "declare -x REDISCLI_AUTH=\"«two words»\"",
    "SECRET_KEY_BASE=«abcdef» TOKEN_PROD=«abcdef» API_KEY_2=«12345» KEY=«abc»",
    "AWS_SECRET_ACCESS_KEY=«/Kx9vTq2Lm/b7Zr+Wd4»",
    "DB_PASS=«a&b;c,d)e\"f» next",
    R"(+ DB_PASS='«it'\''s here»' run)",
    "java -Dspring.datasource.password=«sesame» -jar app.jar",
    "jwt.secret.value=«sesame»",
    "password = «two words»\nhost = db",
    "password= «hunter»",
    "password:«1234»",
    "GH_PAT=«a1b2c3d4» password=«my.pass(1»",
    "level=error user=ann pass=«hunter» msg=\"login failed\"",
    "connect(user='ann', password='«x y»', key=b'«9f8e7d6c»')",
    "os.environ['DB_PASSWORD'] = '«sesame»'",
    ":password => \"«sesame»\", :host => \"db\"",
    "define('DB_PASSWORD', '«hunter2»');",
    "//registry.npmjs.org/:_authToken=«abcdef»",
    "{User:ann Password:«sesame» Host:db}",
    "PASSWORD=«sesame»\r\nnext",
    // JSON, YAML and XML
    R"({"secretKey": "«a\"b»", "n": 1})",
    R"({"password":«1234»,"error":"locked"})",
    R"({"msg":"sent {\"password\":\"«x y»\"} and failed"})",
    R"({"msg":"with password=«sesame»","level":"error"})",
    R"({"auths":{"r.example":{"auth":"«YW5uOnNlc2FtZQ==»"}}})",
    R"({"api_keys": «["a1b2c3d4", "e5f6a7b8"]», "n": 2})",
    R"({"name":"DB_PASSWORD","value":"«sesame»"})",
    "- name: API_TOKEN\n  value: «sesame»\n- name: LEVEL\n  value: debug",
    "db password: «two words»\nok",
    "user: ann, password: «sesame», error: timeout",
    "invalid token: «a1b2c3d4» (expired yesterday)",
    "Your API key: «sesame»",
    "client_secret: |\n  «one\n  two»\nnext: 1",
    "<password>«x y»</password><user>ann</user>",
    "<wsse:Password Type=\"text\">«sesame»</wsse:Password>",
    "<SecretAccessKey><![CDATA[«a<b»]]></SecretAccessKey>",
    R"(<add key="DbPassword" value="«sesame»"/>)",
    "<name>fs.s3a.secret.key</name><value>«a1b2c3d4»</value>",
    "&lt;password&gt;«sesame»&lt;/password&gt; {&quot;token&quot;:&quot;«sesame»&quot;}",
    // Headers
    "> Authorization: «Basic dXNlcg==»",
    "< Set-Cookie: «sid=abc; Path=/»\n< Server: x",
    "curl -H 'Authorization: «token abc»' -H \"X-Api-Key: «abc»\" https://example.com/",
    "PRIVATE-TOKEN: «sesame»",
    "sent Bearer «abc.def» ok",
    "sent Basic «YW5uOnNlc2FtZQ==» ok",
    // Connection strings and SQL
    "Server=db;Uid=sa;Pwd=«two words»;Encrypt=yes",
    "Driver={ODBC Driver 18};PWD=«{a;b}»;Database=shop",
    "Password=«sesame»;Initial Catalog=shop",
    "AccountName=a;AccountKey=«Zm9v/YmFy+A==»;EndpointSuffix=core.windows.net",
    "host=db password=«sesame» dbname=shop",
    "jdbc:sqlserver://db:1433;user=ann@corp;password=«sesame»",
    "dial ann:«p/w»@tcp(db:3306)/shop: refused",
    "using proxy ann:«sesame»@proxy.example.com:3128",
    "+ sqlplus -s scott/«tiger»@orcl @report.sql",
    "jdbc:oracle:thin:scott/«tiger»@db:1521/orcl",
    "STATEMENT:  ALTER ROLE ann WITH ENCRYPTED PASSWORD '«it''s»' VALID UNTIL 'infinity'",
    R"(+ psql -c 'alter role ann password '\''«sesame»'\''')",
    "CREATE USER 'ann'@'%' IDENTIFIED WITH caching_sha2_password BY '«sesame»';",
    "ALTER USER scott IDENTIFIED BY «tiger»;",
    "SET PASSWORD FOR ann = '«sesame»'",
    "UPDATE user SET p = PASSWORD('«sesame»')",
    "COPY t FROM 's3://b/k' SECRET_ACCESS_KEY '«sesame»'",
    // Commands
    "tool --api-key «abc» --pass «abc» --verbose",
    "+ mysqldump -uroot -p«sesame» shop",
    "+ /usr/bin/mariadb-dump -h db -p'«two words»' shop | gzip",
    "mysql -u root \\\n  -p«!a$b» shop",
    "ssh db docker exec mysql mysql -p«1234» -e 'select 1'",
    "Command '['mysqldump', '-p«x y»', '--password', '«z»', 'shop']' returned non-zero exit status 2.",
    "sshpass -p «sesame» ssh -p 22 db",
    "docker login -u ann -p «sesame» registry.example.com",
    "redis-cli -h cache -a «sesame» ping",
    "sqlcmd -S db -U sa -P «sesame» -Q x",
    "ldapsearch -D cn=admin -w «sesame» -b dc=x",
    "openssl enc -aes-256-cbc -pass «pass:sesame» -in a",
    "openssl pkcs12 -passin pass:«sesame» -in a",
    "smbclient //nas/b -U «ann%sesame»",
    "+ curl -u «ann:sesame» https://example.com/",
    "curl -fsSu «ann:'x y'» --proxy-user=«bob:z» https://example.com/",
    R"(["curl","https://example.com/","--user","«ann:sesame»"])",
    "aws configure set aws_secret_access_key «a1b2c3d4/e5»",
    "machine example.com login ann password «hunter2»",
    "The temporary password is «Xk3v9q!z»",
    "Password for user ann: «hunter2»",
    "cd /srv;mysqldump -p«sesame» shop",
    "echo '«two words»' | docker login --password-stdin",
    // URLs
    "https://f.azurewebsites.net/api/x?code=«a1b2c3d4==»&status=404",
    "postgres://«ann:p@ss»@db.example.com/x?sslkey=«k»&a=b",
    "postgres://«ann:a/b#c?d»@db/x: invalid port",
    "mysql://«ann:12/ab»@db/x",
    "https://«ann:a/b»@example.com/x failed",
    "redis://«:sesame»@cache:6379/0",
    "https://a.blob.core.windows.net/c?sv=2024-01-01&sig=«abc%2Fdef%3D»&sp=r: 403",
    "https://b.s3.amazonaws.com/k?X-Amz-Credential=«a%2Fb»&X-Amz-Expires=60&X-Amz-Signature=«abcdef»",
    R"("https://a.example/c?sv=1\u0026sig=«abcdef»\u0026sp=r")",
    "<a>https://a.example/?a=1&amp;key=«abcdef»&amp;b=2</a>",
    "https://a.example/login?next=%2Fx%3Ftoken%3D«abcdef»",
    "curl: (22) https://hc-ping.com/«abc/backup» said 404",
    "Max retries exceeded with url: /services/«T0001/B0001/a1b2c3d4e5f6g7h8i9j0k1l2» (Caused by x)",
    "https://api.telegram.org/bot123456789:«AA¦a1b2c3d4e5f6g7h8i9j0k1l2m3n4o5p6q»/sendMessage",
    // Tokens and keys
    "using «ghp¦_a1b2c3d4e5f6g7h8i9j0k1l2m3n4o5p6q7r8».",
    "«github_pat¦_11ABCDEFG0a1b2c3_d4e5f6g7h8» «glpat¦-a1b2c3d4-e5f6g7h8i9j» «xoxb¦-123456-7890-aBcD»",
    "The Access Key Id «AKIA¦ABCDEFGHIJKLMNOP» does not exist",
    "Incorrect API key provided: «sk-proj¦-a1b2c3d4_e5f6g7h8». See the docs.",
    "«sk_live¦_a1b2c3d4e5f6» «AIza¦SyA1b2c3d4e5f6g7h8i9j0k1l2m3n4o5p6q» «hvs¦.CAESIa1b2c3d4e5f6»",
    R"("out": "first\n«npm¦_a1b2c3d4e5f6g7h8i9j0k1l2m3n4o5p6q7r8»")",
    "rejected «eyJ¦hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl»: expired",
    "-----BEGIN EC PRIVATE¦ KEY-----\n«AAAA»\n-----END EC PRIVATE KEY-----",
    R"(got -----BEGIN PRIVATE¦ KEY-----«\nAAAA\n»-----END PRIVATE KEY----- and failed)",
    "reading\n«a1b2c3d4e5f6g7h8i9j0k1l2m3n4o5p6q7r8\nAA==»\n-----END PRIVATE KEY-----\nerror: disk full",
    "-----BEGIN PRIVATE¦ KEY-----\n«a1b2c3d4e5f6g7h8i9j0k1l2m3n4o5p6q7r8»\nerror: disk full",
    // Colour
    "\x1b[1mpassword\x1b[0m=\x1b[32m«sesame»\x1b[0m \x1b[31mfailed\x1b[0m",
    "DB_\x1b[01;31m\x1b[KPASS\x1b[m\x1b[K=«se\x1b[1msame»",
    "\x1b[34;1m\"token\"\x1b[0m\x1b[1;39m: \x1b[0;32m\"«sesame»\"\x1b(B\x1b[m",
    "\x1b[33m«ghp¦_a1b2c3d4e5f6g7h8i9j0»\x1b[0m",
    R"({"log":"\u001b[36mtoken\u001b[0m=«sesame» sent"})",
    // Shortened before it was redacted
    "cannot reach postgres://«ann:sesa»…",
    "using «npm¦_a1b2c3»…",
    "<password>«sesa…»",
};

const std::vector<std::string> linesWithoutSecrets{
    R"(FATAL:  password authentication failed for user "ann")",
    "ERROR 1045 (28000): Access denied for user 'ann'@'localhost' (using password: YES)",
    "mysqldump: [Warning] Using a password on the command line interface can be insecure.",
    "fe_sendauth: no password supplied",
    "Failed password for root from 10.0.0.1 port 22 ssh2",
    "ann@db: Permission denied (publickey,password).",
    "passwd: Authentication token manipulation error",
    "cat: /run/secrets/db_password: Is a directory",
    "backup.sh: line 3: DB_PASS: unbound variable",
    "ann ALL=(ALL) NOPASSWD: /usr/bin/rsync",
    R"(ERROR:  column "password" of relation "users" does not exist)",
    "usage: login <user> <password> [options]",
    "Enter password: ",
    "PWD=/home/ann OLDPWD=/srv/a1b2c3d4 SSH_AUTH_SOCK=/tmp/ssh-a1b2c3/agent.1",
    "API_KEY= LANG=C run",
    "PASSWORD_FILE=/run/secrets/db SSH_KEY=~/.ssh/id_ed25519 GOOGLE_APPLICATION_CREDENTIALS=/etc/a.json",
    "TOKEN=$(cat /etc/token) DB_PASS=$DB_PASS password=*** secret=<none>",
    R"({"password": null, "token": "", "token_type": "Bearer", "secretName": "db-a1b2c3"})",
    "tests passed=12 failed=0 pass=12 tests_pass=3 bypass=true compass=north pass_rate=0.98",
    "--- PASS: TestLogin2FA (0.01s)",
    "first pass: reading 12 tables",
    "max_tokens=4096 total_tokens=1234567 token_count=7 token_budget=500 tokenizer=bert",
    "the token expired; mail ann@example.com",
    "token expired at 2026-03-01T02:00:00Z",
    "token_expires_at=2026-03-01T02:00:00Z",
    "failed to fetch oauth token: dial tcp 10.0.0.1:443: i/o timeout",
    "cannot get token: oauth2: cannot fetch token: 400 Bad Request",
    "SyntaxError: Unexpected token '<', \"<html>\" is not valid JSON",
    "syntax error near unexpected token `fi'",
    "Bearer token is expired",
    R"(WWW-Authenticate: Bearer realm="api", error="invalid_token")",
    "Basic authentication is disabled",
    "Error from server (NotFound): secret \"db-a1b2c3\" not found",
    "arn:aws:secretsmanager:eu-west-1:123456789012:secret:prod/db is not there",
    "KeyError: 'region'",
    "java.security.InvalidKeyException: too short",
    "NoSuchKey: The specified key does not exist.",
    "<Code>NoSuchKey</Code><Key>reports/2026/march.csv</Key>",
    "Duplicate entry '7' for key 'users.PRIMARY'",
    "DETAIL:  Key (id)=(7) already exists.",
    "primary_key=id sort_key=created key=user:42 monkey=3 partition_key=2026-03-01",
    "Load key \"/home/ann/.ssh/id_rsa\": invalid format",
    "Host key verification failed.",
    "dial keycloak:8443: refused",
    "https://token-service:8443/x is down",
    "    token = read_token(os.environ[\"TOKEN_FILE\"])",
    "    rows.sort(key=lambda row: row[0])",
    "FAILED tests/test_token.py::test_refresh - Token::parse",
    "error: expected -----BEGIN PRIVATE KEY----- in /etc/a.pem\nexit 1",
    "mkdir -p /srv/out && cp -pr a b && ssh -p22 db && psql -p5432 -h mysql",
    "psql -h mysql -p5432 shop",
    "mysqldump -u root -p shop | tar -pxf -",
    "mysql -P3306 shop\nscp -p a b",
    "find /var/lib/mysql -name '*.ibd' -print",
    "docker run -u 1000:1000 -u app:app --name mysql -p3306:3306 mongo -p 27017:27017",
    "curl -u ann https://example.com/ && docker run -u app:app image",
    "docker login -u ann --password-stdin registry.example.com",
    "psql --no-password shop",
    "error: option --password requires an argument",
    "HEAD is now at 1812ee9f3c0a4b5d6e7f8091a2b3c4d5e6f70819, run 0b9f4c1e-7a52-4d3b-9c68-2f1e0a7d5b43",
    "pulled registry:5000/app:1.2@sha256:1234567890abcdef1234567890abcdef",
    "https://registry.example.com:8443/@scope/pkg https://example.com/@ann http://[::1]:80/a@b",
    "postgres://db:5432/shop?user=ann@example.com expected http://host:port",
    "git@github.com:ann/app.git serviceAccount:job@project.iam.gserviceaccount.com",
    "npm_config_cache=/tmp hf_hub_download sk-ecdsa-sha2-nistp256@openssh.com ASIA_PACIFIC ghs_annual_report",
    "WARN [LeaseRenewer:ann@node-41:9000] _kCFStreamErrorCodeKey=-2102",
    "  -W, --password           force password prompt",
    "must give -key or -secret",
    "passwd: pam_start() failed, error 26",
    "token: request ended with status 500",
    "killed: sig=11 signal=SIGSEGV",
    "\x1b[31merror\x1b[0m: \x1b[1mtoken\x1b[0m expired",
};

std::string replacedIn(std::string_view text, std::string_view part, std::string_view replacement) {
    std::string result;
    for (const std::string_view piece : split(text, part))
        result.append(piece.data() == text.data() ? "" : replacement).append(piece);
    return result;
}

/// A line of `linesWithSecrets` as a job would print it.
std::string asPrinted(std::string_view line) {
    return replacedIn(replacedIn(replacedIn(line, "«", ""), "»", ""), "¦", "");
}

/// The same line as it should be stored.
std::string asStored(std::string line) {
    for (std::size_t at = line.find("«"); at != std::string::npos; at = line.find("«"))
        line.replace(at, line.find("»") + std::string_view("»").size() - at, redactedMark);
    return asPrinted(line);
}

TEST(Redaction, RemovesEachSecretAndNothingElse) {
    for (const std::string& line : linesWithSecrets) {
        EXPECT_EQ(redacted(asPrinted(line)), asStored(line));
        EXPECT_EQ(redacted(asStored(line)), asStored(line));
    }
}

TEST(Redaction, KeepsTheDiagnosis) {
    for (const std::string& line : linesWithoutSecrets)
        EXPECT_EQ(redacted(line), line);
}

TEST(Redaction, TreatsALineAlikeAmongOthers) {
    std::string printed;
    std::string stored;
    for (std::size_t index = 0; index < linesWithSecrets.size(); ++index) {
        const std::string between =
            "\n" + linesWithoutSecrets[index % linesWithoutSecrets.size()] + "\n\n\n\n\n";
        printed += asPrinted(linesWithSecrets[index]) + between;
        stored += asStored(linesWithSecrets[index]) + between;
    }
    EXPECT_EQ(redacted(printed), stored);
}

TEST(Redaction, RemovesASecretOfAnyLength) {
    for (const std::string form :
         {"token=«@» x", "password: «@ @»\nx", R"({"secret": "«@»"})", "<token>«@»</token>", "mysql -p«@» x",
          "Bearer «@» x", "«ghp_@» x", "secret: |\n  «@\n  @»\nx"}) {
        for (const std::size_t length : {100, 250, 255, 500, 505, 510, 512, 100'000}) {
            const std::string line = replacedIn(form, "@", "a1" + std::string(length, 'b'));
            EXPECT_EQ(redacted(asPrinted(line)), asStored(line)) << form << length;
        }
    }
}

TEST(Redaction, SettlesOnAnyMixtureOfLines) {
    std::mt19937 random(seedOr(1));
    for (int round = 0; round < 3000; ++round) {
        std::string text;
        for (int piece = 0; piece < 4; ++piece) {
            const std::string line = asPrinted(linesWithSecrets[random() % linesWithSecrets.size()]);
            const std::size_t start = random() % line.size();
            text += line.substr(start, random() % 60);
        }
        const std::string once = redacted(repairUtf8(text));
        ASSERT_TRUE(isUtf8(once)) << text;
        ASSERT_EQ(redacted(once), once) << text;
    }
}

TEST(Redaction, LeavesNoPartOfASecretThatACutWentThrough) {
    const std::string keyLine = "Q7" + std::string(62, 'Q') + '\n';
    const std::string privateKey =
        asPrinted("-----BEGIN PRIVATE¦ KEY-----\n") + keyLine + keyLine + "QQ==\n-----END PRIVATE KEY-----";
    for (const std::string& secret : {std::string("password: QQ QQ QQ"), std::string("mysql -pQQQQ"),
                                      "token=" + std::string(1100, 'Q') + '7', privateKey}) {
        const std::string text = secret + "\ndisk full";
        for (std::size_t cut = 0; cut < secret.size(); ++cut)
            ASSERT_THAT(redactedAfterCut(text.substr(cut)),
                        testing::AllOf(testing::Not(testing::HasSubstr("Q")), testing::EndsWith("disk full")))
                << cut;
    }
}

TEST(Redaction, OfACommandKnowsWhoseOptionItIs) {
    const auto shown = [](const std::vector<std::string>& arguments) { return redactedCommand(arguments); };
    EXPECT_EQ(shown({"mysqldump", "-ptwo words", "shop"}), "mysqldump '-p[redacted]' shop");
    EXPECT_EQ(shown({"sshpass", "-p", "it's", "ssh", "-p", "22"}), "sshpass -p '[redacted]' ssh -p 22");
    EXPECT_EQ(shown({"env", "DB_PASS=two words", "job"}), "env 'DB_PASS=[redacted]' job");
    EXPECT_EQ(shown({"docker", "run", "-u", "1000:1000", "app"}), "docker run -u 1000:1000 app");
}

TEST(Redaction, TellsWhichUrlsCarryASecret) {
    for (const char* url : {"https://ann:a/b@example.com/", "https://example.com/?a=1&sig=x",
                            "https://example.com/?db_pass=x", "https://example.com/#access_token=x"})
        EXPECT_TRUE(carriesSecret(url)) << url;
    for (const char* url : {"https://example.com:8443/@ann", "https://example.com/?bypass=1&page=2"})
        EXPECT_FALSE(carriesSecret(url)) << url;
}

} // namespace
} // namespace stillgreen
