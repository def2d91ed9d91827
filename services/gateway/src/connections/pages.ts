import { type ConnectedAccount, CONNECTIONS_PATH, type ConnectStart } from '#protocol';
import { html, type Page } from '../pages/page.js';

/** Nothing proves who a claimed user is, so the page says plainly who would get the account. */
export function connectPage({ name, hosts, scopes, owner, url }: ConnectStart): Page {
  const { user, caller } = owner;
  const body = html`<dl>
      <dt>For</dt>
      <dd>${user}${caller && html`, as a user of the application ${caller.name}`}</dd>
      <dt>To use at</dt>
      <dd>${hosts.join(', ')}</dd>
      ${
        scopes.length > 0 &&
        html`<dt>With access to</dt>
          <dd>${scopes.join(', ')}</dd>`
      }
    </dl>
    ${
      caller &&
      html`<p>
        <strong
          >Go on only if you are ${user}, and ${caller.name} has just given you this link.</strong
        >
        If someone else sent it to you, close this page: they would get the use of your account.
      </p>`
    }
    <p><a href="${url}">Continue to ${new URL(url).host}</a></p>`;
  return { title: `Connect your ${name} account`, body };
}

export function connectedPage({ connection, caller }: ConnectedAccount): Page {
  const undo = caller
    ? html`To disconnect it later, ask in ${caller.name}, or withdraw access at the provider.`
    : html`You can <a href="${CONNECTIONS_PATH}">disconnect it</a> at any time.`;
  return {
    title: `Your ${connection} account is connected`,
    body: html`<p>Close this page, and tell your assistant to go on.</p>
      <p>${undo}</p>`,
  };
}

export function accountsPage(user: string, accounts: ConnectedAccount[]): Page {
  const rows = accounts.map(
    ({ connection, state, connected_at }) =>
      html`<dt>${connection}</dt>
        <dd>
          ${state === 'connected' ? `Connected on ${connected_at.slice(0, 10)}.` : 'No longer works.'}
          <button name="disconnect" value="${connection}">Disconnect ${connection}</button>
        </dd>`,
  );
  const list =
    rows.length > 0
      ? html`<form method="post"><dl>${rows}</dl></form>`
      : html`<p>You have none. Your assistant gives you a link when it needs one.</p>`;
  return {
    title: 'Your connected accounts',
    body: html`<p>Signed in as ${user}.</p>
      ${list}`,
  };
}
