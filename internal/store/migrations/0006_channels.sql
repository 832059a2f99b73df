-- How a person gave an approval: terminal, browser, passkey or client. Earlier ones do not say.
ALTER TABLE approvals ADD COLUMN channel TEXT NOT NULL DEFAULT '';
ALTER TABLE audit ADD COLUMN channel TEXT;

-- 1 once a server has opened the person's browser on the plan.
ALTER TABLE proposals ADD COLUMN browser_opened INTEGER NOT NULL DEFAULT 0;
