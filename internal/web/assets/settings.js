// Folders and passkeys.

const $ = (id) => document.getElementById(id);

const hasPasskeys = Boolean(globalThis.PublicKeyCredential?.parseCreationOptionsFromJSON);

export const actions = {
  async dismissPasskeyOffer() {
    localStorage.passkeyOfferDismissed = "yes";
    $("passkey-offer").hidden = true;
  },
};

if ($("passkey-offer")) $("passkey-offer").hidden = !hasPasskeys || Boolean(localStorage.passkeyOfferDismissed);
