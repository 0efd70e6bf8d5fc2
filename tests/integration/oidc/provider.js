// An OpenID provider on loopback: node provider.js PORT REDIRECT_URI. Any login is accepted, as an email address.
import Provider from "oidc-provider";

const [port, redirectUri] = process.argv.slice(2);
const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [{ client_id: "stillgreen", client_secret: "client-secret", redirect_uris: [redirectUri] }],
  claims: { email: ["email", "email_verified"] },
  conformIdTokenClaims: false,
  findAccount: (_context, id) => ({ accountId: id, claims: () => ({ sub: id, email: id, email_verified: true }) }),
});
provider.listen(Number(port), "127.0.0.1");
