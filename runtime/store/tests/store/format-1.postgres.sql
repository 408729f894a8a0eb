-- From pg_dump --inserts.
CREATE TABLE public.kumpu_bans (
    key bytea NOT NULL,
    name bytea NOT NULL,
    reason bytea NOT NULL,
    at bigint NOT NULL
);
CREATE TABLE public.kumpu_deployments (
    game bytea NOT NULL,
    id bigint NOT NULL,
    version bytea NOT NULL,
    size bigint NOT NULL,
    at bigint NOT NULL,
    from_file bigint NOT NULL,
    rolled_back bigint NOT NULL
);
CREATE TABLE public.kumpu_games (
    game bytea NOT NULL,
    revision bigint NOT NULL,
    used bigint NOT NULL
);
CREATE TABLE public.kumpu_moderation (
    words bytea,
    words_stamp bigint NOT NULL,
    bans_stamp bigint NOT NULL
);
CREATE TABLE public.kumpu_packs (
    game bytea NOT NULL,
    version bytea NOT NULL,
    part bigint NOT NULL,
    content bytea NOT NULL
);
CREATE TABLE public.kumpu_receipts (
    writer bigint NOT NULL,
    batch bigint NOT NULL,
    at bigint NOT NULL
);
CREATE TABLE public.kumpu_records (
    game bytea NOT NULL,
    key bytea NOT NULL,
    owner bytea NOT NULL,
    name bytea NOT NULL,
    value bytea NOT NULL,
    ranked bigint NOT NULL,
    score double precision NOT NULL,
    revision bigint NOT NULL
);
CREATE TABLE public.kumpu_schema (
    version bigint NOT NULL
);
CREATE TABLE public.kumpu_servers (
    game bytea NOT NULL,
    id bytea NOT NULL,
    entry bytea NOT NULL,
    heard bigint NOT NULL
);
INSERT INTO public.kumpu_bans VALUES ('\x6b6579206f66204f6e6e69', '\x4f6e6e69', '\x53686f76696e67', 1798904514078);
INSERT INTO public.kumpu_deployments VALUES ('\x4b756b6b756c6120e78e8b', 1, '\x6669727374', 5, 1798904514088, 1, 0);
INSERT INTO public.kumpu_deployments VALUES ('\x4b756b6b756c6120e78e8b', 2, '\x7365636f6e64', 3, 1798904514095, 0, 1);
INSERT INTO public.kumpu_games VALUES ('\x4b756b6b756c6120e78e8b', 5, 1064);
INSERT INTO public.kumpu_moderation VALUES ('\x5b2270c3b6686bc3b6225d', 1, 1);
INSERT INTO public.kumpu_packs VALUES ('\x4b756b6b756c6120e78e8b', '\x6669727374', 0, '\x00ff6f6e65');
INSERT INTO public.kumpu_packs VALUES ('\x4b756b6b756c6120e78e8b', '\x7365636f6e64', 0, '\x74776f');
INSERT INTO public.kumpu_receipts VALUES (2975357637442652350, 5, 1798904514068);
INSERT INTO public.kumpu_records VALUES ('\x4b756b6b756c6120e78e8b', '\x62657374', '\x6b6579206f66205665657261', '\x5665657261', '\x32', 1, 2, 1);
INSERT INTO public.kumpu_records VALUES ('\x4b756b6b756c6120e78e8b', '\x62657374', '\x6b6579206f6620c384696ac3a4', '\xc384696ac3a4', '\x32', 1, 2, 2);
INSERT INTO public.kumpu_records VALUES ('\x4b756b6b756c6120e78e8b', '\x62657374', '\x6b6579206f66204565726f', '\x4565726f', '\x31302e35', 1, 10.5, 3);
INSERT INTO public.kumpu_records VALUES ('\x4b756b6b756c6120e78e8b', '\x686174', '\x6b6579206f66204565726f', '\x4565726f', '\x7b2273697a6573223a5b312c302e315d2c2274657874223a22615c753030303062222c22776f726e223a747275657d', 0, 0, 4);
INSERT INTO public.kumpu_records VALUES ('\x4b756b6b756c6120e78e8b', '\x6d617463686573', '\x', '\x', '\x31', 0, 0, 5);
INSERT INTO public.kumpu_schema VALUES (1);
ALTER TABLE ONLY public.kumpu_bans
    ADD CONSTRAINT kumpu_bans_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.kumpu_deployments
    ADD CONSTRAINT kumpu_deployments_pkey PRIMARY KEY (game, id);
ALTER TABLE ONLY public.kumpu_games
    ADD CONSTRAINT kumpu_games_pkey PRIMARY KEY (game);
ALTER TABLE ONLY public.kumpu_packs
    ADD CONSTRAINT kumpu_packs_pkey PRIMARY KEY (game, version, part);
ALTER TABLE ONLY public.kumpu_receipts
    ADD CONSTRAINT kumpu_receipts_pkey PRIMARY KEY (writer);
ALTER TABLE ONLY public.kumpu_records
    ADD CONSTRAINT kumpu_records_pkey PRIMARY KEY (game, key, owner);
ALTER TABLE ONLY public.kumpu_servers
    ADD CONSTRAINT kumpu_servers_pkey PRIMARY KEY (game, id);
CREATE INDEX kumpu_scores ON public.kumpu_records USING btree (game, key, score, revision) WHERE (ranked = 1);
