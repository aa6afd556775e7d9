BEGIN TRANSACTION;
CREATE TABLE adoptions (
	workspace_id TEXT NOT NULL, 
	capability_id TEXT NOT NULL, 
	created_at BIGINT NOT NULL, 
	PRIMARY KEY (workspace_id, capability_id), 
	FOREIGN KEY(workspace_id) REFERENCES workspaces (id), 
	FOREIGN KEY(capability_id) REFERENCES publications (capability_id) ON DELETE CASCADE
);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0010');
CREATE TABLE allowed_hosts (
	rule TEXT NOT NULL, 
	PRIMARY KEY (rule)
);
CREATE TABLE api_keys (
	id TEXT NOT NULL, 
	workspace_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	hint TEXT NOT NULL, 
	created_at BIGINT NOT NULL, 
	revoked_at BIGINT, policy TEXT DEFAULT 'ask' NOT NULL, site TEXT, client_id TEXT, parent_id TEXT, 
	PRIMARY KEY (id), 
	FOREIGN KEY(workspace_id) REFERENCES workspaces (id), 
	UNIQUE (digest)
);
INSERT INTO "api_keys" VALUES('key_0663bc7b6694e2f5c9bb1806','ws_0663bc7b663e022727612c24','first key','53bf06bfab507b2ec199f0167fb29512e7f21871f1b1cd00316beda22577286d','ub_live_…cdef',1798511035585,NULL,'ask',NULL,NULL,NULL);
INSERT INTO "api_keys" VALUES('key_0663bc7b675f7e7343438410','ws_0663bc7b663e022727612c24','','fed11fe60aaa68d6fceb1c588e28180cd7ef19e2d39b9503d3792d1ed03ce110','ub_live_…5277',1798511035637,NULL,'allow',NULL,NULL,NULL);
INSERT INTO "api_keys" VALUES('key_0663bc7c315130285053dc7a','ws_0663bc7b663e022727612c24','','d1ac8be36ef974000dadfbf8afd1de2bdb49f1e1f60a1528ef8eedcb194df074','ub_live_…bfb7',1798511048872,NULL,'deny',NULL,NULL,NULL);
INSERT INTO "api_keys" VALUES('key_0663bc7c3161266f0596baf8','ws_0663bc7b663e022727612c24','','117130d009c4c1c4da4c649ddbde308432b2ef53f23dc6bed5647c36b0f211cb','ub_live_…78dc',1798511048876,1798511048882,'allow',NULL,NULL,NULL);
INSERT INTO "api_keys" VALUES('key_0663bc7c31874aa546aeac9c','ws_0663bc7b663e022727612c24','','eb3d306fc4e02e8bb6ee16ac7bc8c6c8379e673a57231ef784d7db785d355bf0','ub_live_…c338',1798511048886,NULL,'ask','desk.test',NULL,NULL);
INSERT INTO "api_keys" VALUES('key_0663bc7c33c0940df70033b1','ws_0663bc7b663e022727612c24','Notes','58205ca158eae11ca92ef8b7efee573d268f9266bfe89d2b80b38ec3afb4fa47','OAuth',1798511049031,NULL,'ask',NULL,'76d9e0cc-adfb-47f1-9ffc-dbbded3b14c8','key_0663bc7b6694e2f5c9bb1806');
INSERT INTO "api_keys" VALUES('key_0663bc7c686a33c9aa37bf2a','ws_0663bc7c6879d03a7373a0b6','','bbaa7f71806559f73ee198a4e68ec02bd86979d0c18f076998ad9a2f51fc6b64','ub_live_…7308',1798511052483,NULL,'allow',NULL,NULL,NULL);
CREATE TABLE capabilities (
	workspace_id TEXT NOT NULL, 
	id TEXT NOT NULL, 
	tool_name TEXT NOT NULL, 
	signature TEXT NOT NULL, 
	lifecycle TEXT NOT NULL, 
	revision_id TEXT NOT NULL, 
	created_at BIGINT NOT NULL, quarantine TEXT, site TEXT DEFAULT '' NOT NULL, published_as TEXT, seen_schema JSON, 
	PRIMARY KEY (workspace_id, id), 
	FOREIGN KEY(workspace_id) REFERENCES workspaces (id), 
	FOREIGN KEY(revision_id) REFERENCES revisions (id)
);
INSERT INTO "capabilities" VALUES('public','public.crossref.org.paper_by_doi','crossref_org__paper_by_doi','546f0eadf811a99b90d836df0a811ed4128dda7101d005c287f39517cff94323','candidate','rev_0663bc7b65c18e65120de4bb',1798511035533,NULL,'crossref.org',NULL,NULL);
INSERT INTO "capabilities" VALUES('public','public.crossref.org.search_papers','crossref_org__search_papers','4fc3ef7aecf63382b7c0d80cebf0f2f7c23e7e7832d9b87a43a817a85bddfe24','candidate','rev_0663bc7b65d64ea9d156136a',1798511035538,NULL,'crossref.org',NULL,NULL);
INSERT INTO "capabilities" VALUES('public','public.en.wikipedia.org.article_summary','en_wikipedia_org__article_summary','0dcef9a2aa97259ab69dbed7500c30e31e85224bdf05041375c19f199eed9786','candidate','rev_0663bc7b65e1ec53dd262737',1798511035541,NULL,'en.wikipedia.org',NULL,NULL);
INSERT INTO "capabilities" VALUES('public','public.en.wikipedia.org.search_articles','en_wikipedia_org__search_articles','592b1912482f4aefc3d5a9bb65afae7d2ade8418cd6be46ee9425b64a18464fc','candidate','rev_0663bc7b65ed4e3c002b4698',1798511035543,NULL,'en.wikipedia.org',NULL,NULL);
INSERT INTO "capabilities" VALUES('public','public.frankfurter.dev.convert_currency','frankfurter_dev__convert_currency','8b31e0c996d0ad57b42741b4564d68ed3e6ee8f387aa8b23ed8223aa7def846d','candidate','rev_0663bc7b65f85f4014f2372e',1798511035546,NULL,'frankfurter.dev',NULL,NULL);
INSERT INTO "capabilities" VALUES('public','public.news.ycombinator.com.search_stories','news_ycombinator_com__search_stories','324b05062a1371ce36a7a0a6d7a04e6c06f002ab7f377b756df7433ba3203f64','candidate','rev_0663bc7b66036fa9923e6888',1798511035549,NULL,'news.ycombinator.com',NULL,NULL);
INSERT INTO "capabilities" VALUES('public','public.news.ycombinator.com.top_stories','news_ycombinator_com__top_stories','eb8e72a1a8080639b51bf3387986e24857fee9c7ae247ba520d00357facf48eb','candidate','rev_0663bc7b660dc0e5d29e9056',1798511035551,NULL,'news.ycombinator.com',NULL,NULL);
INSERT INTO "capabilities" VALUES('public','public.open-meteo.com.find_places','open-meteo_com__find_places','9910bfd6b452c0e9b141b053a587b0532eea98b8cc214b9c39fe3afeeced0828','candidate','rev_0663bc7b66171828bbbcfea7',1798511035554,NULL,'open-meteo.com',NULL,NULL);
INSERT INTO "capabilities" VALUES('public','public.open-meteo.com.weather_forecast','open-meteo_com__weather_forecast','99b15c14ad1e602e73b8f6b0aa788003c3bfcfd6eec1df579ad9605462479d4b','candidate','rev_0663bc7b662176b26286f038',1798511035557,NULL,'open-meteo.com',NULL,NULL);
INSERT INTO "capabilities" VALUES('public','public.stackoverflow.com.search_questions','stackoverflow_com__search_questions','237bddaacb2dd5ebb97c5864cfcc6c48d5e3f48e683e32bb089a76286e7afde3','candidate','rev_0663bc7b662dea736c26fe12',1798511035560,NULL,'stackoverflow.com',NULL,NULL);
INSERT INTO "capabilities" VALUES('ws_0663bc7b663e022727612c24','learned.127.0.7.2:8002.find_loans','my__127_0_7_2_8002__find_loans','fbc9469d50725fffa4569b81defa50a6d04f82c98fda9d1d314aa80432ec2814','validated','rev_0663bc7c06f677d6d7915527',1798511043415,NULL,'127.0.7.2:8002',NULL,NULL);
INSERT INTO "capabilities" VALUES('ws_0663bc7b663e022727612c24','learned.127.0.7.1:8001.add_note','my__127_0_7_1_8001__add_note','b7f6947587b84e00d362fabff4fbbcbd017a4b9404c550c643f916c46e4ee859','validated','rev_0663bc7be3b455728270f5b3',1798511043789,NULL,'127.0.7.1:8001',NULL,NULL);
INSERT INTO "capabilities" VALUES('ws_0663bc7b663e022727612c24','learned.127.0.7.1:8001.move_customer','my__127_0_7_1_8001__move_customer','7a0aa0c4cc5672d327bd53950701d64e52ecac95c007629e91b0376e82f223ea','candidate','rev_0663bc7be6128fb5ee102944',1798511043943,NULL,'127.0.7.1:8001',NULL,NULL);
INSERT INTO "capabilities" VALUES('ws_0663bc7b663e022727612c24','learned.desk.test.tickets','my__desk_test__tickets','768f01236ad6b38548bf7914bf6d4c302dcf3b4e71adb84995be19a3e0e43fcf','candidate','rev_0663bc7be69ce40218dc92b1',1798511043960,NULL,'desk.test',NULL,NULL);
INSERT INTO "capabilities" VALUES('ws_0663bc7c6879d03a7373a0b6','learned.127.0.7.1:8001.add_note','my__127_0_7_1_8001__add_note','b7f6947587b84e00d362fabff4fbbcbd017a4b9404c550c643f916c46e4ee859','candidate','rev_0663bc7c6c3324c773426d7f',1798511052735,NULL,'127.0.7.1:8001',NULL,NULL);
CREATE TABLE changes (
	seq BIGINT NOT NULL, 
	topic TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	PRIMARY KEY (seq)
);
CREATE TABLE discoveries (
	principal_id TEXT NOT NULL, 
	capability_ids JSON NOT NULL, 
	PRIMARY KEY (principal_id)
);
CREATE TABLE embeddings (
	revision_id TEXT NOT NULL, 
	model TEXT NOT NULL, 
	vector BLOB NOT NULL, 
	PRIMARY KEY (revision_id, model), 
	FOREIGN KEY(revision_id) REFERENCES revisions (id) ON DELETE CASCADE
);
CREATE TABLE files (
	id TEXT NOT NULL, 
	workspace_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	media_type TEXT NOT NULL, 
	used_at BIGINT NOT NULL, 
	content BLOB NOT NULL, site TEXT, 
	PRIMARY KEY (id), 
	FOREIGN KEY(workspace_id) REFERENCES workspaces (id)
);
INSERT INTO "files" VALUES('file_0663bc7c341bf93eafad6f3c','ws_0663bc7b663e022727612c24','plan.txt','text/plain',1798511053030,X'47726F756E6420666C6F6F722C20636166C3A9',NULL);
CREATE TABLE grants (
	id TEXT NOT NULL, 
	key_id TEXT NOT NULL, 
	revision_id TEXT NOT NULL, 
	created_at BIGINT NOT NULL, 
	expires_at BIGINT, 
	PRIMARY KEY (id), 
	FOREIGN KEY(key_id) REFERENCES api_keys (id), 
	FOREIGN KEY(revision_id) REFERENCES revisions (id) ON DELETE CASCADE
);
INSERT INTO "grants" VALUES('grant_0663bc7c31a3ae0f25becebf','key_0663bc7c315130285053dc7a','rev_0663bc7be3b455728270f5b3',1798511048893,NULL);
CREATE TABLE indexings (
	id TEXT NOT NULL, 
	workspace_id TEXT NOT NULL, 
	url TEXT NOT NULL, 
	status TEXT NOT NULL, 
	report JSON NOT NULL, 
	created_at BIGINT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(workspace_id) REFERENCES workspaces (id)
);
CREATE TABLE job_log (
	job_id TEXT NOT NULL, 
	seq INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	at BIGINT NOT NULL, 
	content JSON NOT NULL, 
	PRIMARY KEY (job_id, seq), 
	FOREIGN KEY(job_id) REFERENCES jobs (id) ON DELETE CASCADE
);
INSERT INTO "job_log" VALUES('73fad4c881698bf2c558eef48c037d07',1,'message',1798511049105,'{"role":"user","content":"Note it, and open a ticket\n\nKnown tools that may fit: [{\"id\":\"learned.127.0.7.1:8001.add_note\",\"title\":\"add_note\",\"site\":\"127.0.7.1:8001\",\"readOnly\":false,\"inputSchema\":{\"type\":\"object\",\"properties\":{\"customer\":{\"type\":\"string\",\"examples\":[\"Bo Marsh\"]},\"text\":{\"type\":\"string\",\"examples\":[\"Prefers mornings\"]}},\"required\":[\"customer\",\"text\"],\"additionalProperties\":false}}]","calls":[],"answers":"","is_error":false}');
INSERT INTO "job_log" VALUES('73fad4c881698bf2c558eef48c037d07',2,'message',1798511049819,'{"role":"assistant","content":"","calls":[{"id":"call_2_0","name":"plan","arguments":"{\"steps\": [\"Note it\", \"Open a ticket\"]}"}],"answers":"","is_error":false}');
INSERT INTO "job_log" VALUES('73fad4c881698bf2c558eef48c037d07',3,'message',1798511049831,'{"role":"tool","content":"{\"plan\":[{\"step\":\"Note it\",\"done\":false},{\"step\":\"Open a ticket\",\"done\":false}],\"sites\":[]}","calls":[],"answers":"call_2_0","is_error":false}');
INSERT INTO "job_log" VALUES('73fad4c881698bf2c558eef48c037d07',4,'event',1798511049832,'{"type":"step","step_num":1,"tool_name":"plan","success":true}');
INSERT INTO "job_log" VALUES('73fad4c881698bf2c558eef48c037d07',5,'message',1798511049859,'{"role":"assistant","content":"","calls":[{"id":"call_4_0","name":"unbrowse_run","arguments":"{\"capability\": \"learned.127.0.7.1:8001.add_note\", \"input\": {\"customer\": \"Bo Marsh\", \"text\": \"By the job\"}}"}],"answers":"","is_error":false}');
INSERT INTO "job_log" VALUES('73fad4c881698bf2c558eef48c037d07',6,'event',1798511049981,'{"type":"system","content":"Sending, under \"full-auto\":\nPOST http://127.0.7.1:8001/api/notes\n  customerId: 2\n  body: \"By the job\""}');
INSERT INTO "job_log" VALUES('73fad4c881698bf2c558eef48c037d07',7,'message',1798511050136,'{"role":"tool","content":"{\"runId\":\"run_0663bc7c408541ffc0868322\",\"status\":\"succeeded\",\"requirements\":[{\"id\":\"req_0663bc7c41d96cedead898d5\",\"revision\":2,\"kind\":\"approval\",\"affectedAction\":\"approval\",\"state\":\"answered\"}],\"result\":{\"record\":{\"id\":22,\"customerId\":2,\"body\":\"By the job\"}}}","calls":[],"answers":"call_4_0","is_error":false}');
INSERT INTO "job_log" VALUES('73fad4c881698bf2c558eef48c037d07',8,'event',1798511050136,'{"type":"step","step_num":2,"tool_name":"unbrowse_run","success":true}');
INSERT INTO "job_log" VALUES('73fad4c881698bf2c558eef48c037d07',9,'message',1798511050179,'{"role":"assistant","content":"","calls":[{"id":"call_6_0","name":"unbrowse_browse_open","arguments":"{\"url\": \"http://127.0.7.1:8001/tickets/new\"}"}],"answers":"","is_error":false}');
INSERT INTO "job_log" VALUES('73fad4c881698bf2c558eef48c037d07',10,'message',1798511051121,'{"role":"tool","content":"{\"url\":\"http://127.0.7.1:8001/tickets/new\",\"title\":\"Ticket\",\"text\":\"Ticket\\nTitle Priority\\nLow\\nNormal\\nHigh\\nBody Urgent Save\",\"elements\":[{\"ref\":\"e6\",\"role\":\"textbox\",\"name\":\"Title\"},{\"ref\":\"e8\",\"role\":\"combobox\",\"name\":\"Priority\",\"value\":\"Low\",\"options\":[\"Low\",\"Normal\",\"High\"]},{\"ref\":\"e10\",\"role\":\"textbox\",\"name\":\"Body\"},{\"ref\":\"e12\",\"role\":\"checkbox\",\"name\":\"Urgent\"},{\"ref\":\"e13\",\"role\":\"button\",\"name\":\"Save\"}]}","calls":[],"answers":"call_6_0","is_error":false}');
INSERT INTO "job_log" VALUES('73fad4c881698bf2c558eef48c037d07',11,'event',1798511051121,'{"type":"step","step_num":3,"tool_name":"unbrowse_browse_open","success":true}');
INSERT INTO "job_log" VALUES('73fad4c881698bf2c558eef48c037d07',12,'message',1798511051155,'{"role":"assistant","content":"","calls":[{"id":"call_8_0","name":"unbrowse_browse_act","arguments":"{\"action\": \"fill\", \"ref\": \"e6\", \"value\": \"By the job\"}"}],"answers":"","is_error":false}');
INSERT INTO "job_log" VALUES('73fad4c881698bf2c558eef48c037d07',13,'message',1798511051449,'{"role":"tool","content":"{\"url\":\"http://127.0.7.1:8001/tickets/new\",\"title\":\"Ticket\",\"text\":\"Ticket\\nTitle Priority\\nLow\\nNormal\\nHigh\\nBody Urgent Save\",\"elements\":[{\"ref\":\"e6\",\"role\":\"textbox\",\"name\":\"Title\",\"value\":\"By the job\"},{\"ref\":\"e8\",\"role\":\"combobox\",\"name\":\"Priority\",\"value\":\"Low\",\"options\":[\"Low\",\"Normal\",\"High\"]},{\"ref\":\"e10\",\"role\":\"textbox\",\"name\":\"Body\"},{\"ref\":\"e12\",\"role\":\"checkbox\",\"name\":\"Urgent\"},{\"ref\":\"e13\",\"role\":\"button\",\"name\":\"Save\"}]}","calls":[],"answers":"call_8_0","is_error":false}');
INSERT INTO "job_log" VALUES('73fad4c881698bf2c558eef48c037d07',14,'event',1798511051449,'{"type":"step","step_num":4,"tool_name":"unbrowse_browse_act","success":true}');
INSERT INTO "job_log" VALUES('73fad4c881698bf2c558eef48c037d07',15,'message',1798511051486,'{"role":"assistant","content":"","calls":[{"id":"call_10_0","name":"unbrowse_browse_act","arguments":"{\"action\": \"click\", \"ref\": \"e13\"}"}],"answers":"","is_error":false}');
INSERT INTO "job_log" VALUES('73fad4c881698bf2c558eef48c037d07',16,'event',1798511051748,'{"type":"system","content":"Sending, under \"full-auto\":\nPOST http://127.0.7.1:8001/tickets/new\n  csrf: \"••••••\"\n  title: \"By the job\"\n  priority: \"1\"\n  body: \"\"\n  go: \"Save\""}');
INSERT INTO "job_log" VALUES('73fad4c881698bf2c558eef48c037d07',17,'message',1798511052271,'{"role":"tool","content":"{\"url\":\"http://127.0.7.1:8001/tickets\",\"title\":\"Tickets\",\"text\":\"Saved By the job.\\nTickets\\nNew ticket\\nTitle\\tState\\nLamp flickers\\tOpen\\nDelete\\nClose\\nDoor sticks\\tOpen\\nDelete\\nClose\\nBy the job\\tOpen\\nDelete\\nClose\",\"elements\":[{\"ref\":\"f1e5\",\"role\":\"link\",\"name\":\"New ticket\"},{\"ref\":\"f1e16\",\"role\":\"link\",\"name\":\"Lamp flickers\"},{\"ref\":\"f1e20\",\"role\":\"button\",\"name\":\"Delete\"},{\"ref\":\"f1e23\",\"role\":\"button\",\"name\":\"Close\"},{\"ref\":\"f1e26\",\"role\":\"link\",\"name\":\"Door sticks\"},{\"ref\":\"f1e30\",\"role\":\"button\",\"name\":\"Delete\"},{\"ref\":\"f1e33\",\"role\":\"button\",\"name\":\"Close\"},{\"ref\":\"f1e36\",\"role\":\"link\",\"name\":\"By the job\"},{\"ref\":\"f1e40\",\"role\":\"button\",\"name\":\"Delete\"},{\"ref\":\"f1e43\",\"role\":\"button\",\"name\":\"Close\"}]}","calls":[],"answers":"call_10_0","is_error":false}');
INSERT INTO "job_log" VALUES('73fad4c881698bf2c558eef48c037d07',18,'event',1798511052272,'{"type":"step","step_num":5,"tool_name":"unbrowse_browse_act","success":true}');
INSERT INTO "job_log" VALUES('73fad4c881698bf2c558eef48c037d07',19,'message',1798511052309,'{"role":"assistant","content":"","calls":[{"id":"call_12_0","name":"give_up","arguments":"{\"reason\": \"Too foggy.\"}"}],"answers":"","is_error":false}');
INSERT INTO "job_log" VALUES('73fad4c881698bf2c558eef48c037d07',20,'message',1798511052322,'{"role":"tool","content":"{\"status\":\"given_up\"}","calls":[],"answers":"call_12_0","is_error":false}');
INSERT INTO "job_log" VALUES('73fad4c881698bf2c558eef48c037d07',21,'event',1798511052327,'{"type":"step","step_num":6,"tool_name":"give_up","success":true}');
INSERT INTO "job_log" VALUES('73fad4c881698bf2c558eef48c037d07',22,'event',1798511052395,'{"type":"partial","content":"Too foggy.\n\nRemaining:\n- Note it\n- Open a ticket\n- POST http://127.0.7.1:8001/tickets/new: it was sent from the browser, and nothing has confirmed it. It may have landed: look at the site, and resume the job with the outcome \"landed\" or \"not_landed\".","steps_completed":0,"steps_planned":3,"remaining_plan":["Note it","Open a ticket","POST http://127.0.7.1:8001/tickets/new: it was sent from the browser, and nothing has confirmed it. It may have landed: look at the site, and resume the job with the outcome \"landed\" or \"not_landed\"."]}');
INSERT INTO "job_log" VALUES('6c8fd52cea32b27acafa7b671b00700a',1,'message',1798511052795,'{"role":"user","content":"Greet\n\nNo known tool fits this task.","calls":[],"answers":"","is_error":false}');
INSERT INTO "job_log" VALUES('6c8fd52cea32b27acafa7b671b00700a',2,'event',1798511052818,'{"type":"chunk","content":"Hm"}');
CREATE TABLE jobs (
	id TEXT NOT NULL, 
	workspace_id TEXT NOT NULL, 
	principal_id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	request JSON NOT NULL, 
	progress JSON NOT NULL, 
	summary TEXT, 
	started_at BIGINT NOT NULL, 
	finished_at BIGINT, 
	node_id TEXT, 
	epoch INTEGER NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(workspace_id) REFERENCES workspaces (id)
);
INSERT INTO "jobs" VALUES('73fad4c881698bf2c558eef48c037d07','ws_0663bc7b663e022727612c24','key_0663bc7b675f7e7343438410','partial','{"provider":"openai","model":"scripted","approval":"full-auto","max_step_extensions":3,"allowed_destinations":null,"account_refs":[],"task":"Note it, and open a ticket","context":""}','{"steps":6,"tokens":60,"stretch":{"first_entry":0,"step_limit":50,"extensions":0,"last_gain":5,"seen":["54a223323066","86d25a64b6e5","52856c07ee36","fe6df38103cf","8962174da081","5971272cc27d"],"repeats":0,"failures":0,"reminders":[],"briefing":null,"stops_because":"Too foggy."},"plan":[{"step":"Note it","done":false},{"step":"Open a ticket","done":false}],"sites":["127.0.7.1:8001"],"has_seen_a_site":true,"has_a_browser":false,"deeds":[{"kind":"run","state":"done","what":"Run learned.127.0.7.1:8001.add_note with {\"customer\":\"Bo Marsh\",\"text\":\"By the job\"}","site":"127.0.7.1:8001","writes":true,"why":"it had not ended","step":2,"run_id":"run_0663bc7c408541ffc0868322","capability":"learned.127.0.7.1:8001.add_note","inputs":{"customer":"bo marsh","text":"by the job"},"requests":["POST http://127.0.7.1:8001/api/notes"],"fingerprints":["ebbf8ec675eb85123a7e"],"has_left":true,"is_declared":false,"answer":null},{"kind":"visit","state":"done","what":"Open 127.0.7.1:8001","site":"127.0.7.1:8001","writes":false,"why":"","step":3,"run_id":"","capability":"","inputs":{},"requests":[],"fingerprints":[],"has_left":false,"is_declared":false,"answer":null},{"kind":"page_write","state":"sent","what":"POST http://127.0.7.1:8001/tickets/new","site":"127.0.7.1:8001","writes":true,"why":"it was sent from the browser, and nothing has confirmed it. It may have landed: look at the site, and resume the job with the outcome \"landed\" or \"not_landed\".","step":5,"run_id":"","capability":"","inputs":{},"requests":["POST http://127.0.7.1:8001/tickets/new"],"fingerprints":["9ec420cd61201deed2ea"],"has_left":true,"is_declared":false,"answer":null}],"learned":[],"unmet":[],"remaining":["Note it","Open a ticket","POST http://127.0.7.1:8001/tickets/new: it was sent from the browser, and nothing has confirmed it. It may have landed: look at the site, and resume the job with the outcome \"landed\" or \"not_landed\"."]}','Too foggy.

Remaining:
- Note it
- Open a ticket
- POST http://127.0.7.1:8001/tickets/new: it was sent from the browser, and nothing has confirmed it. It may have landed: look at the site, and resume the job with the outcome "landed" or "not_landed".',1798511049060,1798511052393,'95637647',1);
INSERT INTO "jobs" VALUES('6c8fd52cea32b27acafa7b671b00700a','ws_0663bc7c6879d03a7373a0b6','key_0663bc7c686a33c9aa37bf2a','running','{"provider":"openai","model":"scripted","approval":"suggest","max_step_extensions":3,"allowed_destinations":null,"account_refs":[],"task":"Greet","context":""}','{"steps":0,"tokens":0,"stretch":{"first_entry":0,"step_limit":50,"extensions":0,"last_gain":0,"seen":[],"repeats":0,"failures":0,"reminders":[],"briefing":null,"stops_because":""},"plan":[],"sites":[],"has_seen_a_site":false,"has_a_browser":false,"deeds":[],"learned":[],"unmet":[],"remaining":[]}',NULL,1798511052754,NULL,'95637647',1);
CREATE TABLE kept_sessions (
	login_id TEXT NOT NULL, 
	origin TEXT NOT NULL, 
	workspace_id TEXT NOT NULL, 
	key_id TEXT NOT NULL, 
	wrapped_key BLOB NOT NULL, 
	ciphertext BLOB NOT NULL, 
	kept_at BIGINT NOT NULL, no_cure_until JSON DEFAULT '{}' NOT NULL, 
	PRIMARY KEY (login_id, origin), 
	FOREIGN KEY(login_id) REFERENCES logins (id) ON DELETE CASCADE, 
	FOREIGN KEY(workspace_id) REFERENCES workspaces (id)
);
INSERT INTO "kept_sessions" VALUES('login_0663bc7b677d70db699f21b9','http://127.0.7.2:8002','ws_0663bc7b663e022727612c24','a975519a126ad7f3',X'A8BD4F2FDAF929F15CFF3C95B14885D644248CA80713338ED12E32CBF5C8414B04CC4BAF18666C4122C1B26E983FC8A6832F0735DB2C74A4A348FD65',X'8B3CF82378B01BCCB5993CC280607FC19B78111EDE968FE9A4DD0A50742E8B1FB7B4E4A7CC95893BE9D2AEE6476EE6543CAB919BEA517FDC8F2EC9BA0CD1C0DE65BC8C40D7D3C9139517756DBD8A1EEF0D9F4B01BE0C8B83E997755143E656E7B4F6FF1DB59E8E2FB0CA4D5CBAC08047FED93EE4738736051582201A64D872EF46EB96E9B25FCDB35A27280CB82307ABB94CDC033CBD6A9E78A6E7943CBBFD9AAB279D88EAF3DD88A9635C2E35C9DAA2702336776759E122BEEEE035D123C6F0C58188F43E81A87B92C6E485AB2F843FD859AFC104584602414B5931E306D4AE9021D1A2B33F64DD90B06DD9C658B6897FEAECCE88495BB04AF3FB8A6E8BBB18A5BDF90B64E41B0A2629A2C40324652419CE3C43773F5FC1D8F3F886237395D2CD64D9B292C6962C6F68F87148AA95730938E0465309305B985C62DC1E4DC999C296228602A8E9245E219F5B1A6C523215E37FF6015804D50517DCD7126FE9AD333DF5DA3EA56A28CA9D32C25057AAB994A96FE0976D01C4D372472909D0DDC7B7EF0F6A001FAF2B7851C2B5EC808373DF403E1E89092C7671DCB9DB3F5BC47EF56168C4D43A8F07ECED55DD8202F10C7198371EBFCA854C6130FDB9804D0C4043A9090CC9C8B243AEF2F3B1CB3FA9DB13AC9C17278CD32CA242CD58495E26BFCFFF9FE22FF484DAA9FFD451F0C0FFB4909A84CB8C98C56280F4F42CE60B43D83DEA9852E358D1AE775F3CCA478CD38438DF84DF9D7ECAF7C868A5AD2BE915D6AA60648A11',1798511045986,'{}');
CREATE TABLE logins (
	id TEXT NOT NULL, 
	workspace_id TEXT NOT NULL, 
	origin TEXT NOT NULL, 
	other_origins JSON NOT NULL, 
	label TEXT NOT NULL, 
	key_id TEXT NOT NULL, 
	wrapped_key BLOB NOT NULL, 
	ciphertext BLOB NOT NULL, 
	created_at BIGINT NOT NULL, 
	rotated_at BIGINT, standing JSON DEFAULT '{}' NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(workspace_id) REFERENCES workspaces (id)
);
INSERT INTO "logins" VALUES('login_0663bc7b677d70db699f21b9','ws_0663bc7b663e022727612c24','http://127.0.7.2:8002','[]','','a975519a126ad7f3',X'C3E4D2926F3DA04D19C1B4E9E50E5A0092AC5852172681E475304651707768F248426CE8A24EBCCBBEE9292F2D61C6790665C2B652BA921BA523D3F4',X'B7CD124759C699CF0DBAA52F8E999BFC375C662E3C19106328B7EB0183649C2C8B771022AA57178EEB5BBCB19BE7C4AF51C6AB550FA6231C5CAAA94744BAD4A8D9558B6CB3D949A2A48A262888282218502D2F4D4EDF09107F42F328199CE51A35A116879DBC',1798511035646,NULL,'{"tries":0,"tried_at":1798511043.2909846,"refused_by":null,"refused_field":"password","has_worked":true,"prefers_browser":false,"is_unregistered":false,"code_step":0}');
CREATE TABLE nodes (
	id TEXT NOT NULL, 
	url TEXT NOT NULL, 
	token TEXT NOT NULL, 
	seen_at BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE paces (
	site TEXT NOT NULL, 
	next_free FLOAT NOT NULL, 
	PRIMARY KEY (site)
);
CREATE TABLE publications (
	capability_id TEXT NOT NULL, 
	publisher TEXT, 
	inputs JSON NOT NULL, 
	checked_at BIGINT, 
	failures INTEGER NOT NULL, 
	PRIMARY KEY (capability_id), 
	FOREIGN KEY(publisher) REFERENCES workspaces (id)
);
INSERT INTO "publications" VALUES('public.crossref.org.paper_by_doi',NULL,'{"doi":"10.1038/171737a0"}',NULL,0);
INSERT INTO "publications" VALUES('public.crossref.org.search_papers',NULL,'{"query":"molecular structure of nucleic acids"}',NULL,0);
INSERT INTO "publications" VALUES('public.en.wikipedia.org.article_summary',NULL,'{"title":"Ada Lovelace"}',NULL,0);
INSERT INTO "publications" VALUES('public.en.wikipedia.org.search_articles',NULL,'{"query":"lighthouse"}',NULL,0);
INSERT INTO "publications" VALUES('public.frankfurter.dev.convert_currency',NULL,'{"from_currency":"USD","to_currency":"EUR"}',NULL,0);
INSERT INTO "publications" VALUES('public.news.ycombinator.com.search_stories',NULL,'{"query":"SQLite"}',NULL,0);
INSERT INTO "publications" VALUES('public.news.ycombinator.com.top_stories',NULL,'{}',NULL,0);
INSERT INTO "publications" VALUES('public.open-meteo.com.find_places',NULL,'{"place":"Berlin","country":"DE"}',NULL,0);
INSERT INTO "publications" VALUES('public.open-meteo.com.weather_forecast',NULL,'{"place":"Berlin","country":"DE"}',NULL,0);
INSERT INTO "publications" VALUES('public.stackoverflow.com.search_questions',NULL,'{"query":"undo git commit"}',NULL,0);
CREATE TABLE revisions (
	id TEXT NOT NULL, 
	workspace_id TEXT NOT NULL, 
	capability_id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	harness JSON NOT NULL, 
	source TEXT, 
	notes JSON NOT NULL, 
	trace_id TEXT, 
	created_at BIGINT NOT NULL, dropped JSON DEFAULT '[]' NOT NULL, tool_name TEXT DEFAULT '' NOT NULL, was_signed_in BOOLEAN DEFAULT 0 NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(workspace_id) REFERENCES workspaces (id)
);
INSERT INTO "revisions" VALUES('rev_0663bc7b65c18e65120de4bb','public','public.crossref.org.paper_by_doi',1,'{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"paper_by_doi","title":"Look up a DOI on Crossref","site":"crossref.org","description":"Gives the title, authors, journal, date and citation count of the work with this DOI."},"slots":{"doi":{"description":"The DOI alone, beginning with \"10.\"","example":"10.1038/171737a0","pattern":"^10\\.\\d{4,9}/[^\\s,]+$"}},"operations":[{"id":"work","effect":"read","method":"GET","url":"https://api.crossref.org/works","query":{"filter":{"concat":["doi:",{"slot":"doi"}]},"select":"DOI,title,author,issued,container-title,type,URL,is-referenced-by-count"},"headers":{"user-agent":"unbrowse-selfhosted"}}],"outcome":[{"from":"work","anyOf":[{"json":"$.message.items[0]"},{"json":"$.message.items","pattern":"^$"}]},{"json":"$.DOI","from":"work","each":"$.message.items[*]","every":true},{"json":"$.message.items[0]","from":"work","code":"not_found","message":"Crossref has no such DOI. Another agency may have registered it."},{"json":"$.message.items[0].DOI","equals":{"slot":"doi"},"from":"work","code":"wrong_answer"}],"result":{"from":"work","json":"$.message.items[0]","schema":{"properties":{"DOI":{"description":"string"},"title":{"description":"array"},"author":{"description":"array"},"issued":{"description":"object"},"container-title":{"description":"array"},"type":{"description":"string"},"URL":{"description":"string"},"is-referenced-by-count":{"description":"integer"}}}}}','# https://api.crossref.org/
# Crossref asks for a User-Agent; add `mailto:` and your email address to it for its more reliable pool.
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: paper_by_doi
  title: Look up a DOI on Crossref
  site: crossref.org
  description: Gives the title, authors, journal, date and citation count of the work with this DOI.
slots:
  doi:
    example: 10.1038/171737a0
    pattern: ''^10\.\d{4,9}/[^\s,]+$''  # a comma would begin another filter
    description: The DOI alone, beginning with "10."
operations:
  # A filtered list can be cut down to a few fields, where /works/DOI brings every reference along.
  - id: work
    effect: read
    method: GET
    url: https://api.crossref.org/works
    headers: {user-agent: unbrowse-selfhosted}
    query:
      filter: {concat: [''doi:'', {slot: doi}]}
      select: DOI,title,author,issued,container-title,type,URL,is-referenced-by-count
outcome:
  - from: work
    anyOf: [{json: ''$.message.items[0]''}, {json: $.message.items, pattern: ''^$''}]  # a list, which may be empty
  - {from: work, each: ''$.message.items[*]'', every: true, json: $.DOI}
  - from: work
    json: $.message.items[0]
    code: not_found
    message: Crossref has no such DOI. Another agency may have registered it.
  - {from: work, json: ''$.message.items[0].DOI'', equals: {slot: doi}, code: wrong_answer}
result:
  from: work
  json: $.message.items[0]
  schema:
    properties:
      DOI: {description: string}
      title: {description: array}
      author: {description: array}
      issued: {description: object}
      container-title: {description: array}
      type: {description: string}
      URL: {description: string}
      is-referenced-by-count: {description: integer}
','["From the starter pack."]',NULL,1798511035531,'[]','crossref_org__paper_by_doi',0);
INSERT INTO "revisions" VALUES('rev_0663bc7b65d64ea9d156136a','public','public.crossref.org.search_papers',1,'{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"search_papers","title":"Search scholarly papers on Crossref","site":"crossref.org","description":"Finds papers and books by title, author or citation, each with its DOI, journal, date and citation count."},"slots":{"query":{"description":"Words of a title or citation","example":"molecular structure of nucleic acids","pattern":"\\S"},"limit":{"type":"integer","description":"Works on a page","default":5,"minimum":1.0,"maximum":20.0},"offset":{"type":"integer","description":"How many results to skip","default":0,"minimum":0.0,"maximum":9000.0},"pages":{"type":"integer","description":"How many pages to read","default":1,"minimum":1.0,"maximum":5.0}},"operations":[{"id":"search","effect":"read","method":"GET","url":"https://api.crossref.org/works","query":{"query.bibliographic":{"slot":"query"},"rows":{"slot":"limit"},"offset":{"slot":"offset"},"select":"DOI,title,author,issued,container-title,type,URL,is-referenced-by-count"},"headers":{"user-agent":"unbrowse-selfhosted"}}],"outcome":[{"from":"search","anyOf":[{"json":"$.message.items[0]"},{"json":"$.message.items","pattern":"^$"}]},{"json":"$.DOI","from":"search","each":"$.message.items[*]","every":true},{"from":"search","anyOf":[{"json":"$.message.items[0]","absent":true},{"json":"$.message.items[*][''title'',''author'']","mentions":{"slot":"query"}}],"control":{"query":"zqxjkvwpfh"},"code":"wrong_answer"}],"result":{"from":"search","json":"$.message","paging":{"by":"offset","json":"$.message.items","size":{"slot":"limit"},"start":{"slot":"offset"},"count":{"slot":"pages"}},"schema":{"properties":{"items":{"description":"array","items":{"properties":{"DOI":{"description":"string"},"title":{"description":"array"},"author":{"description":"array"},"issued":{"description":"object"},"container-title":{"description":"array"},"type":{"description":"string"},"URL":{"description":"string"},"is-referenced-by-count":{"description":"integer"}}}},"total-results":{"description":"integer"}}}}}','# https://api.crossref.org/
# Crossref asks for a User-Agent; add `mailto:` and your email address to it for its more reliable pool.
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: search_papers
  title: Search scholarly papers on Crossref
  site: crossref.org
  description: Finds papers and books by title, author or citation, each with its DOI, journal, date and citation count.
slots:
  query: {example: molecular structure of nucleic acids, pattern: ''\S'', description: Words of a title or citation}
  limit: {type: integer, default: 5, minimum: 1, maximum: 20, description: Works on a page}
  offset: {type: integer, default: 0, minimum: 0, maximum: 9000, description: How many results to skip}
  pages: {type: integer, default: 1, minimum: 1, maximum: 5, description: How many pages to read}
operations:
  - id: search
    effect: read
    method: GET
    url: https://api.crossref.org/works
    headers: {user-agent: unbrowse-selfhosted}
    query:
      query.bibliographic: {slot: query}
      rows: {slot: limit}
      offset: {slot: offset}
      select: DOI,title,author,issued,container-title,type,URL,is-referenced-by-count
outcome:
  - from: search
    anyOf: [{json: ''$.message.items[0]''}, {json: $.message.items, pattern: ''^$''}]  # a list, which may be empty
  - {from: search, each: ''$.message.items[*]'', every: true, json: $.DOI}
  # A hit may match on text that is not shown, so the control decides.
  - from: search
    anyOf:
      - {json: ''$.message.items[0]'', absent: true}
      - {json: "$.message.items[*][''title'',''author'']", mentions: {slot: query}}
    control: {query: zqxjkvwpfh}
    code: wrong_answer
result:
  from: search
  json: $.message
  paging: {by: offset, json: $.message.items, size: {slot: limit}, start: {slot: offset}, count: {slot: pages}}
  schema:
    properties:
      items:
        description: array
        items:
          properties:
            DOI: {description: string}
            title: {description: array}
            author: {description: array}
            issued: {description: object}
            container-title: {description: array}
            type: {description: string}
            URL: {description: string}
            is-referenced-by-count: {description: integer}
      total-results: {description: integer}
','["From the starter pack."]',NULL,1798511035536,'[]','crossref_org__search_papers',0);
INSERT INTO "revisions" VALUES('rev_0663bc7b65e1ec53dd262737','public','public.en.wikipedia.org.article_summary',1,'{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"article_summary","title":"Summary of a Wikipedia article","site":"en.wikipedia.org","description":"Gives the introduction of the English article with this title as plain text, with its address."},"slots":{"title":{"description":"The article''s title, with its capitals as on Wikipedia; redirects are followed","example":"Ada Lovelace","pattern":"^[^|#]*[^|#\\s][^|#]*$"}},"operations":[{"id":"article","effect":"read","method":"GET","url":"https://en.wikipedia.org/w/api.php","query":{"action":"query","format":"json","formatversion":2,"titles":{"slot":"title"},"redirects":1,"prop":"extracts|info|pageprops","exintro":1,"explaintext":1,"inprop":"url","ppprop":"disambiguation"},"headers":{"user-agent":"unbrowse-selfhosted"}}],"outcome":[{"from":"article","anyOf":[{"json":"$.query.pages[0].title"},{"json":"$.query.interwiki"}]},{"json":"$.query.pages[0].pageid","from":"article","code":"not_found","message":"Wikipedia has no article of this title."},{"json":"$.query.pages[0].extract","from":"article"},{"from":"article","anyOf":[{"json":"$.query.pages[0].title","equals":{"slot":"title"}},{"json":"$.query.normalized[*].from","equals":{"slot":"title"}},{"json":"$.query.redirects[*].from","equals":{"slot":"title"}}],"code":"wrong_answer"}],"result":{"from":"article","json":"$.query.pages[0]","schema":{"properties":{"title":{"description":"string"},"pageid":{"description":"integer"},"extract":{"description":"string"},"fullurl":{"description":"string"},"pageprops":{"description":"object","properties":{"disambiguation":{"description":"string"}}}}}}}','# https://www.mediawiki.org/wiki/Extension:TextExtracts#API
# Text is CC BY-SA. Wikimedia requires a User-Agent; add your contact address to it for a higher rate limit.
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: article_summary
  title: Summary of a Wikipedia article
  site: en.wikipedia.org
  description: Gives the introduction of the English article with this title as plain text, with its address.
slots:
  title:
    example: Ada Lovelace
    # The API reads | as a second title and drops what follows #, so "C#" would give the letter C.
    pattern: ''^[^|#]*[^|#\s][^|#]*$''
    description: The article''s title, with its capitals as on Wikipedia; redirects are followed
operations:
  - id: article
    effect: read
    method: GET
    url: https://en.wikipedia.org/w/api.php
    headers: {user-agent: unbrowse-selfhosted}
    query:
      action: query
      format: json
      formatversion: 2
      titles: {slot: title}
      redirects: 1
      prop: extracts|info|pageprops
      exintro: 1
      explaintext: 1
      inprop: url
      ppprop: disambiguation
outcome:
  - from: article
    anyOf: [{json: ''$.query.pages[0].title''}, {json: $.query.interwiki}]
  # A missing article is still a 200, with a title but no id.
  - {from: article, json: ''$.query.pages[0].pageid'', code: not_found, message: Wikipedia has no article of this title.}
  - {from: article, json: ''$.query.pages[0].extract''}
  - from: article
    anyOf:
      - {json: ''$.query.pages[0].title'', equals: {slot: title}}
      - {json: ''$.query.normalized[*].from'', equals: {slot: title}}
      - {json: ''$.query.redirects[*].from'', equals: {slot: title}}
    code: wrong_answer
result:
  from: article
  json: $.query.pages[0]
  schema:
    properties:
      title: {description: string}
      pageid: {description: integer}
      extract: {description: string}
      fullurl: {description: string}
      pageprops:
        description: object
        properties:
          disambiguation: {description: string}
','["From the starter pack."]',NULL,1798511035539,'[]','en_wikipedia_org__article_summary',0);
INSERT INTO "revisions" VALUES('rev_0663bc7b65ed4e3c002b4698','public','public.en.wikipedia.org.search_articles',1,'{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"search_articles","title":"Search Wikipedia articles","site":"en.wikipedia.org","description":"Finds English articles by words in their title or text, each with its title and an HTML snippet."},"slots":{"query":{"description":"The words to look for","example":"lighthouse","pattern":"\\S"},"limit":{"type":"integer","description":"Articles on a page","default":10,"minimum":1.0,"maximum":50.0},"offset":{"type":"integer","description":"How many results to skip","default":0,"minimum":0.0,"maximum":9000.0},"pages":{"type":"integer","description":"How many pages to read","default":1,"minimum":1.0,"maximum":5.0}},"operations":[{"id":"search","effect":"read","method":"GET","url":"https://en.wikipedia.org/w/api.php","query":{"action":"query","format":"json","formatversion":2,"list":"search","srsearch":{"slot":"query"},"srprop":"snippet","srlimit":{"slot":"limit"},"sroffset":{"slot":"offset"}},"headers":{"user-agent":"unbrowse-selfhosted"}}],"outcome":[{"from":"search","anyOf":[{"json":"$.query.search[0]"},{"json":"$.query.search","pattern":"^$"}]},{"json":"$.title","from":"search","each":"$.query.search[*]","every":true},{"from":"search","anyOf":[{"json":"$.query.search[0]","absent":true},{"json":"$.query.search[*][''title'',''snippet'']","mentions":{"slot":"query"}}],"control":{"query":"zqxjkvwpfh"},"code":"wrong_answer"}],"result":{"from":"search","json":"$.query","paging":{"by":"offset","next":{"json":"$.continue.sroffset"},"json":"$.query.search","start":{"slot":"offset"},"count":{"slot":"pages"}},"schema":{"properties":{"search":{"description":"array","items":{"properties":{"title":{"description":"string"},"pageid":{"description":"integer"},"snippet":{"description":"string"}}}},"searchinfo":{"description":"object","properties":{"totalhits":{"description":"integer"}}}}}}}','# https://www.mediawiki.org/wiki/API:Search
# Text is CC BY-SA. Wikimedia requires a User-Agent; add your contact address to it for a higher rate limit.
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: search_articles
  title: Search Wikipedia articles
  site: en.wikipedia.org
  description: Finds English articles by words in their title or text, each with its title and an HTML snippet.
slots:
  query: {example: lighthouse, pattern: ''\S'', description: The words to look for}
  limit: {type: integer, default: 10, minimum: 1, maximum: 50, description: Articles on a page}
  offset: {type: integer, default: 0, minimum: 0, maximum: 9000, description: How many results to skip}
  pages: {type: integer, default: 1, minimum: 1, maximum: 5, description: How many pages to read}
operations:
  - id: search
    effect: read
    method: GET
    url: https://en.wikipedia.org/w/api.php
    headers: {user-agent: unbrowse-selfhosted}
    query:
      action: query
      format: json
      formatversion: 2
      list: search
      srsearch: {slot: query}
      srprop: snippet
      srlimit: {slot: limit}
      sroffset: {slot: offset}
outcome:
  - from: search
    anyOf: [{json: ''$.query.search[0]''}, {json: $.query.search, pattern: ''^$''}]  # a list, which may be empty
  - {from: search, each: ''$.query.search[*]'', every: true, json: $.title}
  # A hit may match on text that is not shown, so the control decides.
  - from: search
    anyOf:
      - {json: ''$.query.search[0]'', absent: true}
      - {json: "$.query.search[*][''title'',''snippet'']", mentions: {slot: query}}
    control: {query: zqxjkvwpfh}
    code: wrong_answer
result:
  from: search
  json: $.query
  paging:
    by: offset
    json: $.query.search
    next: {json: $.continue.sroffset}
    start: {slot: offset}
    count: {slot: pages}
  schema:
    properties:
      search:
        description: array
        items:
          properties:
            title: {description: string}
            pageid: {description: integer}
            snippet: {description: string}
      searchinfo:
        description: object
        properties:
          totalhits: {description: integer}
','["From the starter pack."]',NULL,1798511035542,'[]','en_wikipedia_org__search_articles',0);
INSERT INTO "revisions" VALUES('rev_0663bc7b65f85f4014f2372e','public','public.frankfurter.dev.convert_currency',1,'{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"convert_currency","title":"Convert currency at Frankfurter''s exchange rates","site":"frankfurter.dev","description":"Converts an amount from one currency to another at the European Central Bank''s latest daily rate, or at that of a past date."},"slots":{"from_currency":{"description":"The three-letter code of the amount''s currency","example":"USD","pattern":"^[A-Za-z]{3}$"},"to_currency":{"description":"The three-letter code of another currency","example":"EUR","pattern":"^[A-Za-z]{3}$"},"amount":{"type":"number","description":"How much to convert","default":1,"minimum":0.01,"maximum":1000000000000.0},"date":{"description":"A day as YYYY-MM-DD; one without rates gives those of the working day before","default":"latest","pattern":"^(latest|\\d{4}-\\d{2}-\\d{2})$"}},"operations":[{"id":"rates","effect":"read","method":"GET","url":"https://api.frankfurter.dev/v1","path":[{"slot":"date"}],"query":{"base":{"slot":"from_currency","via":["upper"]},"symbols":{"slot":"to_currency","via":["upper"]},"amount":{"slot":"amount"}}}],"outcome":[{"from":"rates","allOf":[{"json":"$.date"},{"json":"$.rates.*","pattern":"^\\d"}]},{"from":"rates","allOf":[{"json":"$.base","equals":{"slot":"from_currency"}},{"json":"$.amount","equals":{"slot":"amount"}},{"part":"body","pattern":"\"rates\"\\s*:\\s*\\{\\s*\"(\\w+)\"","equals":{"slot":"to_currency"}}],"code":"wrong_answer"}],"result":{"from":"rates","schema":{"properties":{"amount":{"description":"number"},"base":{"description":"string"},"date":{"description":"string"},"rates":{"description":"object"}}}}}','# https://frankfurter.dev/v1
# Version 1, because version 2 converts no amounts and answers an unknown currency with 422 rather than 404.
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: convert_currency
  title: Convert currency at Frankfurter''s exchange rates
  site: frankfurter.dev
  description: >-
    Converts an amount from one currency to another at the European Central Bank''s latest daily rate, or at that of a
    past date.
slots:
  from_currency: {example: USD, pattern: ''^[A-Za-z]{3}$'', description: The three-letter code of the amount''s currency}
  to_currency: {example: EUR, pattern: ''^[A-Za-z]{3}$'', description: The three-letter code of another currency}
  amount: {type: number, default: 1, minimum: 0.01, maximum: 1000000000000, description: How much to convert}
  date:
    default: latest
    pattern: ''^(latest|\d{4}-\d{2}-\d{2})$''
    description: A day as YYYY-MM-DD; one without rates gives those of the working day before
operations:
  - id: rates
    effect: read
    method: GET
    url: https://api.frankfurter.dev/v1
    path: [{slot: date}]
    query:
      base: {slot: from_currency, via: [upper]}
      symbols: {slot: to_currency, via: [upper]}
      amount: {slot: amount}
outcome:
  - from: rates
    allOf: [{json: $.date}, {json: $.rates.*, pattern: ''^\d''}]
  - from: rates
    allOf:
      - {json: $.base, equals: {slot: from_currency}}
      - {json: $.amount, equals: {slot: amount}}
      # The currency is a key, and a JSONPath takes no input.
      - {part: body, pattern: ''"rates"\s*:\s*\{\s*"(\w+)"'', equals: {slot: to_currency}}
    code: wrong_answer
result:
  from: rates
  schema:
    properties:
      amount: {description: number}
      base: {description: string}
      date: {description: string}
      rates: {description: object}
','["From the starter pack."]',NULL,1798511035545,'[]','frankfurter_dev__convert_currency',0);
INSERT INTO "revisions" VALUES('rev_0663bc7b66036fa9923e6888','public','public.news.ycombinator.com.search_stories',1,'{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"search_stories","title":"Search Hacker News stories","site":"news.ycombinator.com","description":"Finds stories of any age by keywords, best match first, with their links, points and comment counts."},"slots":{"query":{"description":"The words to look for","example":"SQLite","pattern":"\\S"},"limit":{"type":"integer","description":"Stories on a page","default":10,"minimum":1.0,"maximum":50.0},"page":{"type":"integer","description":"The page to begin at, counted from 0","default":0,"minimum":0.0},"pages":{"type":"integer","description":"How many pages to read","default":1,"minimum":1.0,"maximum":5.0}},"operations":[{"id":"search","effect":"read","method":"GET","url":"https://hn.algolia.com/api/v1/search","query":{"query":{"slot":"query"},"tags":"story","page":{"slot":"page"},"hitsPerPage":{"slot":"limit"},"attributesToRetrieve":"title,url,author,points,num_comments,created_at","attributesToHighlight":"none"}}],"outcome":[{"from":"search","anyOf":[{"json":"$.hits[0]"},{"json":"$.hits","pattern":"^$"}]},{"json":"$.objectID","from":"search","each":"$.hits[*]","every":true},{"json":"$.query","equals":{"slot":"query"},"from":"search","code":"wrong_answer"}],"result":{"from":"search","paging":{"by":"number","json":"$.hits","size":{"slot":"limit"},"start":{"slot":"page"},"count":{"slot":"pages"}},"schema":{"properties":{"hits":{"description":"array","items":{"properties":{"objectID":{"description":"string"},"title":{"description":"string"},"url":{"description":"string"},"author":{"description":"string"},"points":{"description":"integer"},"num_comments":{"description":"integer"},"created_at":{"description":"string"}}}},"nbHits":{"description":"integer"}}}}}','# https://hn.algolia.com/api
# At most 10,000 requests an hour from one address.
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: search_stories
  title: Search Hacker News stories
  site: news.ycombinator.com
  description: Finds stories of any age by keywords, best match first, with their links, points and comment counts.
slots:
  query: {example: SQLite, pattern: ''\S'', description: The words to look for}
  limit: {type: integer, default: 10, minimum: 1, maximum: 50, description: Stories on a page}
  page: {type: integer, default: 0, minimum: 0, description: ''The page to begin at, counted from 0''}
  pages: {type: integer, default: 1, minimum: 1, maximum: 5, description: How many pages to read}
operations:
  - id: search
    effect: read
    method: GET
    url: https://hn.algolia.com/api/v1/search
    query:
      query: {slot: query}
      tags: story
      page: {slot: page}
      hitsPerPage: {slot: limit}
      attributesToRetrieve: title,url,author,points,num_comments,created_at
      attributesToHighlight: none  # no field has this name, so no highlighted copies come back
outcome:
  - from: search
    anyOf: [{json: ''$.hits[0]''}, {json: $.hits, pattern: ''^$''}]  # a list, which may be empty
  - {from: search, each: ''$.hits[*]'', every: true, json: $.objectID}
  - {from: search, json: $.query, equals: {slot: query}, code: wrong_answer}
result:
  from: search
  paging: {by: number, json: $.hits, size: {slot: limit}, start: {slot: page}, count: {slot: pages}}
  schema:
    properties:
      hits:
        description: array
        items:
          properties:
            objectID: {description: string}
            title: {description: string}
            url: {description: string}
            author: {description: string}
            points: {description: integer}
            num_comments: {description: integer}
            created_at: {description: string}
      nbHits: {description: integer}
','["From the starter pack."]',NULL,1798511035548,'[]','news_ycombinator_com__search_stories',0);
INSERT INTO "revisions" VALUES('rev_0663bc7b660dc0e5d29e9056','public','public.news.ycombinator.com.top_stories',1,'{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"top_stories","title":"Top stories on Hacker News","site":"news.ycombinator.com","description":"Lists the stories that are on the front page now, by points, with their links and comment counts."},"slots":{"limit":{"type":"integer","description":"The most stories to return","default":30,"minimum":1.0,"maximum":50.0}},"operations":[{"id":"front_page","effect":"read","method":"GET","url":"https://hn.algolia.com/api/v1/search","query":{"tags":"front_page","hitsPerPage":{"slot":"limit"},"attributesToRetrieve":"title,url,author,points,num_comments,created_at","attributesToHighlight":"none"}}],"outcome":[{"json":"$.hits[0].title","from":"front_page"}],"result":{"from":"front_page","schema":{"properties":{"hits":{"description":"array","items":{"properties":{"objectID":{"description":"string"},"title":{"description":"string"},"url":{"description":"string"},"author":{"description":"string"},"points":{"description":"integer"},"num_comments":{"description":"integer"},"created_at":{"description":"string"}}}}}}}}','# https://hn.algolia.com/api
# At most 10,000 requests an hour from one address.
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: top_stories
  title: Top stories on Hacker News
  site: news.ycombinator.com
  description: Lists the stories that are on the front page now, by points, with their links and comment counts.
slots:
  limit: {type: integer, default: 30, minimum: 1, maximum: 50, description: The most stories to return}
operations:
  - id: front_page
    effect: read
    method: GET
    url: https://hn.algolia.com/api/v1/search
    query:
      tags: front_page
      hitsPerPage: {slot: limit}
      attributesToRetrieve: title,url,author,points,num_comments,created_at
      attributesToHighlight: none  # no field has this name, so no highlighted copies come back
outcome:
  # The front page is never empty.
  - {from: front_page, json: ''$.hits[0].title''}
result:
  from: front_page
  schema:
    properties:
      hits:
        description: array
        items:
          properties:
            objectID: {description: string}
            title: {description: string}
            url: {description: string}
            author: {description: string}
            points: {description: integer}
            num_comments: {description: integer}
            created_at: {description: string}
','["From the starter pack."]',NULL,1798511035551,'[]','news_ycombinator_com__top_stories',0);
INSERT INTO "revisions" VALUES('rev_0663bc7b66171828bbbcfea7','public','public.open-meteo.com.find_places',1,'{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"find_places","title":"Find a place''s coordinates with Open-Meteo","site":"open-meteo.com","description":"Lists the places that match a name, each with its latitude, longitude, country, time zone and population."},"slots":{"place":{"description":"The name or postal code of a place","example":"Berlin","pattern":"\\S"},"country":{"description":"A two-letter country code, to tell places of one name apart","example":"DE","pattern":"^[A-Za-z]{2}$","optional":true},"limit":{"type":"integer","description":"The most places to return","default":5,"minimum":1.0,"maximum":50.0}},"operations":[{"id":"places","effect":"read","method":"GET","url":"https://geocoding-api.open-meteo.com/v1/search","query":{"name":{"slot":"place"},"countryCode":{"slot":"country","via":["upper"]},"count":{"slot":"limit"}}}],"outcome":[{"from":"places","anyOf":[{"json":"$.results[0].name"},{"json":"$.generationtime_ms"}]},{"from":"places","anyOf":[{"json":"$.results[0]","absent":true},{"json":"$.results[*][''name'',''postcodes'']","mentions":{"slot":"place"}}],"control":{"place":"zqxjkvwpfh"},"code":"wrong_answer"}],"result":{"from":"places","json":"$.results[*]","schema":{"properties":{"items":{"description":"array","items":{"properties":{"name":{"description":"string"},"latitude":{"description":"number"},"longitude":{"description":"number"},"country":{"description":"string"},"admin1":{"description":"string"},"timezone":{"description":"string"},"population":{"description":"integer"}}}}}}}}','# https://open-meteo.com/en/docs/geocoding-api
# For non-commercial use only, up to 10,000 requests a day. The data is CC BY 4.0: credit Open-Meteo.
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: find_places
  title: Find a place''s coordinates with Open-Meteo
  site: open-meteo.com
  description: Lists the places that match a name, each with its latitude, longitude, country, time zone and population.
slots:
  place: {example: Berlin, pattern: ''\S'', description: The name or postal code of a place}
  country:
    optional: true
    example: DE
    pattern: ''^[A-Za-z]{2}$''
    description: A two-letter country code, to tell places of one name apart
  limit: {type: integer, default: 5, minimum: 1, maximum: 50, description: The most places to return}
operations:
  - id: places
    effect: read
    method: GET
    url: https://geocoding-api.open-meteo.com/v1/search
    query:
      name: {slot: place}
      countryCode: {slot: country, via: [upper]}
      count: {slot: limit}
outcome:
  # With no match, `results` is left out.
  - from: places
    anyOf: [{json: ''$.results[0].name''}, {json: $.generationtime_ms}]
  # A place may match by its name in another language, so the control decides.
  - from: places
    anyOf:
      - {json: ''$.results[0]'', absent: true}
      - {json: "$.results[*][''name'',''postcodes'']", mentions: {slot: place}}
    control: {place: zqxjkvwpfh}
    code: wrong_answer
result:
  from: places
  json: $.results[*]
  schema:
    properties:
      items:
        description: array
        items:
          properties:
            name: {description: string}
            latitude: {description: number}
            longitude: {description: number}
            country: {description: string}
            admin1: {description: string}
            timezone: {description: string}
            population: {description: integer}
','["From the starter pack."]',NULL,1798511035553,'[]','open-meteo_com__find_places',0);
INSERT INTO "revisions" VALUES('rev_0663bc7b662176b26286f038','public','public.open-meteo.com.weather_forecast',1,'{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"weather_forecast","title":"Weather forecast from Open-Meteo","site":"open-meteo.com","description":"Gives the current weather and a daily forecast, with WMO weather codes, for the place that best matches a name, which is shown in also.place."},"slots":{"place":{"description":"The name or postal code of a place","example":"Berlin","pattern":"\\S"},"country":{"description":"A two-letter country code, to tell places of one name apart","example":"DE","pattern":"^[A-Za-z]{2}$","optional":true},"days":{"type":"integer","description":"How many days, beginning with today","default":7,"minimum":1.0,"maximum":16.0},"unit":{"description":"The unit of the temperatures","default":"celsius","enum":["celsius","fahrenheit"]}},"operations":[{"id":"places","effect":"read","method":"GET","url":"https://geocoding-api.open-meteo.com/v1/search","query":{"name":{"slot":"place"},"countryCode":{"slot":"country","via":["upper"]}}},{"id":"forecast","effect":"read","method":"GET","url":"https://api.open-meteo.com/v1/forecast","query":{"latitude":{"binding":"latitude"},"longitude":{"binding":"longitude"},"current":"temperature_2m,relative_humidity_2m,precipitation,weather_code,wind_speed_10m","daily":"weather_code,temperature_2m_max,temperature_2m_min,precipitation_sum,precipitation_probability_max","forecast_days":{"slot":"days"},"temperature_unit":{"slot":"unit"},"timezone":"auto"}}],"bindings":{"latitude":{"json":"$.results[0].latitude","from":"places"},"longitude":{"json":"$.results[0].longitude","from":"places"}},"outcome":[{"from":"places","anyOf":[{"json":"$.results[0].name"},{"json":"$.generationtime_ms"}]},{"json":"$.results[0]","from":"places","code":"not_found","message":"Open-Meteo knows no place of this name."},{"json":"$.results[0][''name'',''postcodes'']","mentions":{"slot":"place"},"from":"places","control":{"place":"zqxjkvwpfh"},"code":"wrong_answer"},{"from":"forecast","allOf":[{"json":"$.current.temperature_2m"},{"json":"$.daily.time[0]"},{"json":"$.daily.temperature_2m_max[0]"}]}],"result":{"from":"forecast","also":{"place":{"from":"places","json":"$.results[0]"}},"schema":{"properties":{"timezone":{"description":"string"},"current":{"description":"object","properties":{"time":{"description":"string"},"temperature_2m":{"description":"number"},"relative_humidity_2m":{"description":"number"},"precipitation":{"description":"number"},"weather_code":{"description":"integer"},"wind_speed_10m":{"description":"number"}}},"current_units":{"description":"object"},"daily":{"description":"object","properties":{"time":{"description":"array"},"weather_code":{"description":"array"},"temperature_2m_max":{"description":"array"},"temperature_2m_min":{"description":"array"},"precipitation_sum":{"description":"array"},"precipitation_probability_max":{"description":"array"}}},"daily_units":{"description":"object"},"also":{"description":"object","properties":{"place":{"description":"object"}}}}}}}','# https://open-meteo.com/en/docs and https://open-meteo.com/en/docs/geocoding-api
# For non-commercial use only, up to 10,000 requests a day. The data is CC BY 4.0: credit Open-Meteo.
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: weather_forecast
  title: Weather forecast from Open-Meteo
  site: open-meteo.com
  description: >-
    Gives the current weather and a daily forecast, with WMO weather codes, for the place that best matches a name,
    which is shown in also.place.
slots:
  place: {example: Berlin, pattern: ''\S'', description: The name or postal code of a place}
  country:
    optional: true
    example: DE
    pattern: ''^[A-Za-z]{2}$''
    description: A two-letter country code, to tell places of one name apart
  days: {type: integer, default: 7, minimum: 1, maximum: 16, description: ''How many days, beginning with today''}
  unit: {default: celsius, enum: [celsius, fahrenheit], description: The unit of the temperatures}
operations:
  - id: places
    effect: read
    method: GET
    url: https://geocoding-api.open-meteo.com/v1/search
    query:
      name: {slot: place}
      countryCode: {slot: country, via: [upper]}
  - id: forecast
    effect: read
    method: GET
    url: https://api.open-meteo.com/v1/forecast
    query:
      latitude: {binding: latitude}
      longitude: {binding: longitude}
      current: temperature_2m,relative_humidity_2m,precipitation,weather_code,wind_speed_10m
      daily: weather_code,temperature_2m_max,temperature_2m_min,precipitation_sum,precipitation_probability_max
      forecast_days: {slot: days}
      temperature_unit: {slot: unit}
      timezone: auto
bindings:
  # Most names have namesakes, so asking which is meant would interrupt nearly every run.
  latitude: {from: places, json: ''$.results[0].latitude''}
  longitude: {from: places, json: ''$.results[0].longitude''}
outcome:
  # With no match, `results` is left out.
  - from: places
    anyOf: [{json: ''$.results[0].name''}, {json: $.generationtime_ms}]
  - {from: places, json: ''$.results[0]'', code: not_found, message: Open-Meteo knows no place of this name.}
  # A place may match by its name in another language, so the control decides.
  - from: places
    json: $.results[0][''name'',''postcodes'']
    mentions: {slot: place}
    control: {place: zqxjkvwpfh}
    code: wrong_answer
  - from: forecast
    allOf: [{json: $.current.temperature_2m}, {json: ''$.daily.time[0]''}, {json: ''$.daily.temperature_2m_max[0]''}]
result:
  from: forecast
  also:
    place: {from: places, json: ''$.results[0]''}
  schema:
    properties:
      timezone: {description: string}
      current:
        description: object
        properties:
          time: {description: string}
          temperature_2m: {description: number}
          relative_humidity_2m: {description: number}
          precipitation: {description: number}
          weather_code: {description: integer}
          wind_speed_10m: {description: number}
      current_units: {description: object}
      daily:
        description: object
        properties:
          time: {description: array}
          weather_code: {description: array}
          temperature_2m_max: {description: array}
          temperature_2m_min: {description: array}
          precipitation_sum: {description: array}
          precipitation_probability_max: {description: array}
      daily_units: {description: object}
      also:
        description: object
        properties:
          place: {description: object}
','["From the starter pack."]',NULL,1798511035556,'[]','open-meteo_com__weather_forecast',0);
INSERT INTO "revisions" VALUES('rev_0663bc7b662dea736c26fe12','public','public.stackoverflow.com.search_questions',1,'{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"search_questions","title":"Search Stack Overflow questions","site":"stackoverflow.com","description":"Finds programming questions by keywords, best match first, with their links, scores and answer counts."},"slots":{"query":{"description":"The words to look for","example":"undo git commit","pattern":"\\S"},"limit":{"type":"integer","description":"Questions on a page","default":5,"minimum":1.0,"maximum":30.0},"page":{"type":"integer","description":"The page to begin at, counted from 1","default":1,"minimum":1.0},"pages":{"type":"integer","description":"How many pages to read","default":1,"minimum":1.0,"maximum":5.0}},"operations":[{"id":"search","effect":"read","method":"GET","url":"https://api.stackexchange.com/2.3/search/advanced","query":{"site":"stackoverflow","q":{"slot":"query"},"sort":"relevance","order":"desc","page":{"slot":"page"},"pagesize":{"slot":"limit"}}}],"outcome":[{"from":"search","anyOf":[{"json":"$.items[0]"},{"json":"$.items","pattern":"^$"}]},{"json":"$.question_id","from":"search","each":"$.items[*]","every":true},{"from":"search","anyOf":[{"json":"$.items[0]","absent":true},{"json":"$.items[*][''title'',''tags'']","mentions":{"slot":"query"}}],"control":{"query":"zqxjkvwpfh"},"code":"wrong_answer"}],"result":{"from":"search","paging":{"by":"number","next":{"json":"$.has_more","pattern":"true"},"json":"$.items","start":{"slot":"page"},"count":{"slot":"pages"}},"schema":{"properties":{"items":{"description":"array","items":{"properties":{"question_id":{"description":"integer"},"title":{"description":"string"},"link":{"description":"string"},"tags":{"description":"array"},"score":{"description":"integer"},"answer_count":{"description":"integer"},"is_answered":{"description":"boolean"}}}},"quota_remaining":{"description":"integer"}}}}}','# https://api.stackexchange.com/docs/advanced-search
# 300 requests a day from one address. If a result has `backoff`, wait that many seconds. Posts are CC BY-SA.
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: search_questions
  title: Search Stack Overflow questions
  site: stackoverflow.com
  description: Finds programming questions by keywords, best match first, with their links, scores and answer counts.
slots:
  query: {example: undo git commit, pattern: ''\S'', description: The words to look for}
  limit: {type: integer, default: 5, minimum: 1, maximum: 30, description: Questions on a page}
  page: {type: integer, default: 1, minimum: 1, description: ''The page to begin at, counted from 1''}
  pages: {type: integer, default: 1, minimum: 1, maximum: 5, description: How many pages to read}
operations:
  - id: search
    effect: read
    method: GET
    url: https://api.stackexchange.com/2.3/search/advanced
    query:
      site: stackoverflow
      q: {slot: query}
      sort: relevance
      order: desc
      page: {slot: page}
      pagesize: {slot: limit}
outcome:
  - from: search
    anyOf: [{json: ''$.items[0]''}, {json: $.items, pattern: ''^$''}]  # a list, which may be empty
  - {from: search, each: ''$.items[*]'', every: true, json: $.question_id}
  # A hit may match on text that is not shown, so the control decides.
  - from: search
    anyOf:
      - {json: ''$.items[0]'', absent: true}
      - {json: "$.items[*][''title'',''tags'']", mentions: {slot: query}}
    control: {query: zqxjkvwpfh}
    code: wrong_answer
result:
  from: search
  paging:
    by: number
    json: $.items
    next: {json: $.has_more, pattern: ''true''}
    start: {slot: page}
    count: {slot: pages}
  schema:
    properties:
      items:
        description: array
        items:
          properties:
            question_id: {description: integer}
            title: {description: string}
            link: {description: string}
            tags: {description: array}
            score: {description: integer}
            answer_count: {description: integer}
            is_answered: {description: boolean}
      quota_remaining: {description: integer}
','["From the starter pack."]',NULL,1798511035559,'[]','stackoverflow_com__search_questions',0);
INSERT INTO "revisions" VALUES('rev_0663bc7bde05ba0d6ba016ce','ws_0663bc7b663e022727612c24','learned.127.0.7.2:8002.find_loans',1,'{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"find_loans","title":"Find loans","site":"127.0.7.2:8002"},"signIn":{"origin":"http://127.0.7.2:8002","page":"http://127.0.7.2:8002/loans?q=Silent","shows":{"css":"a[href*=\"logout\"]"}},"slots":{"title":{"example":"Silent"},"page":{"type":"integer","description":"Which page to begin with.","default":1,"minimum":1.0,"maximum":50.0},"pages":{"type":"integer","description":"How many pages to gather.","default":1,"minimum":1.0,"maximum":50.0}},"operations":[{"id":"loans","effect":"read","method":"GET","url":"http://127.0.7.2:8002/loans","query":{"q":{"slot":"title"}}}],"outcome":[{"from":"loans","format":"html"},{"css":"main, [role=main]","from":"loans"},{"from":"loans","anyOf":[{"css":"main > table > tbody > tr:has(td)"},{"part":"text","contains":"No results"}]},{"css":"input[name=\"q\"]","equals":{"slot":"title"},"from":"loans","code":"wrong_answer"},{"mentions":{"slot":"title"},"from":"loans","each":"main > table > tbody > tr:has(td)","every":true,"control":{"title":"qzvxkwj"},"code":"wrong_answer"}],"result":{"from":"loans","items":{"table":"main > table"},"jumps":true,"paging":{"by":"link","next":{"css":"a[rel~=next], a[class*=next i], [class*=next i] > a, a:lexbor-contains(\"Next\")","attribute":"href"},"start":{"slot":"page"},"count":{"slot":"pages"}},"emptyWhen":[{"part":"text","contains":"No results"},{"css":"main > table > tbody > tr:has(td)","mentions":{"slot":"title"},"absent":true}],"schema":{"properties":{"items":{"description":"array","items":{"properties":{"title":{"description":"string"},"due":{"description":"string"}}}}}}},"repair":{"id":"visit","effect":"read","method":"GET","url":"http://127.0.7.2:8002/","actions":[{"action":"goto","value":"/"},{"action":"fill","role":"textbox","name":"Title","value":{"slot":"title"}},{"action":"click","role":"button","name":"Find"}]}}',NULL,'["Proved: the example works signed in.","The sign-in was replayed over HTTP. It runs again whenever the session has lapsed.","Kept GET http://127.0.7.2:8002/loans: it is the answer.","Dropped GET http://127.0.7.2:8002/: it came before the sign-in.","Dropped POST http://127.0.7.2:8002/login: it signs in, which the site''s tools share.","Dropped GET http://127.0.7.2:8002/: no input changes it, and no kept request needs it."]','trace_0663bc7bdb20aea63201457a',1798511043413,'[{"request":"GET http://127.0.7.2:8002/","reason":"it came before the sign-in","times":1},{"request":"POST http://127.0.7.2:8002/login","reason":"it signs in, which the site''s tools share","times":1},{"request":"GET http://127.0.7.2:8002/","reason":"no input changes it, and no kept request needs it","times":1}]','my__127_0_7_2_8002__find_loans',1);
INSERT INTO "revisions" VALUES('rev_0663bc7be3b455728270f5b3','ws_0663bc7b663e022727612c24','learned.127.0.7.1:8001.add_note',1,'{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"add_note","title":"add_note","site":"127.0.7.1:8001"},"slots":{"customer":{"example":"Bo Marsh"},"text":{"example":"Prefers mornings"}},"operations":[{"id":"customers","effect":"read","method":"GET","url":"http://127.0.7.1:8001/api/customers","query":{"q":{"slot":"customer"}}},{"id":"notes","effect":"write","method":"POST","url":"http://127.0.7.1:8001/api/notes","json":{"customerId":{"binding":"customer_id"},"body":{"slot":"text"}},"additive":true},{"id":"notes_2","effect":"read","method":"GET","url":"http://127.0.7.1:8001/api/notes","query":{"customer":{"binding":"customer_id","via":["text"]}}},{"id":"notes_3","effect":"read","method":"GET","url":"http://127.0.7.1:8001/api/notes","path":[{"binding":"new_id"}],"fallback":true}],"bindings":{"customer_id":{"json":"$.id","from":"customers","each":"$.results[*]","where":{"json":"$.name","equals":{"slot":"customer"}}},"new_id":{"json":"$.id","from":"notes"}},"outcome":[{"from":"customers","format":"json"},{"from":"notes_2","format":"json"},{"from":"notes_2","each":"$[*]","allOf":[{"json":"$.body","equals":{"slot":"text"}},{"json":"$.customerId","equals":{"binding":"customer_id"}}],"appears":"new"},{"from":"notes_3","format":"json"},{"from":"notes_3","allOf":[{"json":"$.body","equals":{"slot":"text"}},{"json":"$.customerId","equals":{"binding":"customer_id"}}]}]}',NULL,'["Learning sends no write, so the first run will be its first test.","Kept GET http://127.0.7.1:8001/api/customers: it prepares the write.","Kept POST http://127.0.7.1:8001/api/notes: it writes.","Kept GET http://127.0.7.1:8001/api/notes: it confirms the write.","Kept GET http://127.0.7.1:8001/api/notes/21: it may confirm the write, which is a guess.","Dropped POST http://127.0.7.1:8001/api/drafts: it is a preview, a check or an autosave."]',NULL,1798511043785,'[{"request":"POST http://127.0.7.1:8001/api/drafts","reason":"it is a preview, a check or an autosave","times":1}]','my__127_0_7_1_8001__add_note',0);
INSERT INTO "revisions" VALUES('rev_0663bc7be6128fb5ee102944','ws_0663bc7b663e022727612c24','learned.127.0.7.1:8001.move_customer',1,'{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"move_customer","title":"move_customer","site":"127.0.7.1:8001"},"slots":{"customer":{"example":"Ada Quill"},"city":{"example":"Perth"}},"operations":[{"id":"customers","effect":"read","method":"GET","url":"http://127.0.7.1:8001/api/customers","query":{"q":{"slot":"customer"}}},{"id":"put_customers","effect":"write","method":"PUT","url":"http://127.0.7.1:8001/api/customers","path":[{"binding":"id"}],"json":{"id":{"binding":"id_2"},"name":{"binding":"name"},"city":{"slot":"city"},"phone":{"binding":"phone"},"tags":{"binding":"tags"},"active":{"binding":"active"}}},{"id":"customers_2","effect":"read","method":"GET","url":"http://127.0.7.1:8001/api/customers","query":{"q":{"slot":"customer"}}}],"bindings":{"id":{"json":"$.id","from":"customers","each":"$.results[*]","where":{"json":"$.name","equals":{"slot":"customer"}}},"id_2":{"json":"$.id","from":"customers","each":"$.results[*]","where":{"json":"$.id","equals":{"binding":"id"}},"optional":true},"name":{"json":"$.name","from":"customers","each":"$.results[*]","where":{"json":"$.id","equals":{"binding":"id"}},"optional":true},"phone":{"json":"$.phone","from":"customers","each":"$.results[*]","where":{"json":"$.id","equals":{"binding":"id"}},"optional":true},"tags":{"json":"$.tags","from":"customers","each":"$.results[*]","where":{"json":"$.id","equals":{"binding":"id"}},"optional":true},"active":{"json":"$.active","from":"customers","each":"$.results[*]","where":{"json":"$.id","equals":{"binding":"id"}},"optional":true}},"outcome":[{"from":"customers","format":"json"},{"from":"customers_2","format":"json"},{"from":"customers_2","each":"$.results[*]","allOf":[{"json":"$.name","equals":{"slot":"customer"}},{"json":"$.city","equals":{"slot":"city"}},{"json":"$.id","equals":{"binding":"id"}}],"appears":"changed"}]}',NULL,'["Learning sends no write, so the first run will be its first test.","Kept GET http://127.0.7.1:8001/api/customers: it prepares the write.","Kept PUT http://127.0.7.1:8001/api/customers/1: it writes.","Kept GET http://127.0.7.1:8001/api/customers: it confirms the write."]',NULL,1798511043941,'[]','my__127_0_7_1_8001__move_customer',0);
INSERT INTO "revisions" VALUES('rev_0663bc7be65a196dae9c3997','ws_0663bc7b663e022727612c24','learned.desk.test.tickets',1,'{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"tickets","title":"Tickets","site":"desk.test"},"operations":[{"id":"get","effect":"read","method":"GET","url":"http://127.0.7.1:8001/tickets"}],"outcome":[{"part":"text","pattern":"\\w","from":"get"}]}','{"apiVersion": "unbrowse/v1alpha1", "kind": "Capability", "metadata": {"name": "tickets", "title": "Tickets", "site": "desk.test"}, "operations": [{"id": "get", "effect": "read", "method": "GET", "url": "http://127.0.7.1:8001/tickets"}], "outcome": [{"from": "get", "part": "text", "pattern": "\\w"}]}','[]',NULL,1798511043959,'[]','my__desk_test__tickets',0);
INSERT INTO "revisions" VALUES('rev_0663bc7be69ce40218dc92b1','ws_0663bc7b663e022727612c24','learned.desk.test.tickets',2,'{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"tickets","title":"Open tickets","site":"desk.test"},"operations":[{"id":"get","effect":"read","method":"GET","url":"http://127.0.7.1:8001/tickets"}],"outcome":[{"part":"text","pattern":"\\w","from":"get"}]}','{"apiVersion": "unbrowse/v1alpha1", "kind": "Capability", "metadata": {"name": "tickets", "title": "Open tickets", "site": "desk.test"}, "operations": [{"id": "get", "effect": "read", "method": "GET", "url": "http://127.0.7.1:8001/tickets"}], "outcome": [{"from": "get", "part": "text", "pattern": "\\w"}]}','["Replaced revision 1 of learned.desk.test.tickets."]',NULL,1798511043976,'[]','my__desk_test__tickets',0);
INSERT INTO "revisions" VALUES('rev_0663bc7c06f677d6d7915527','ws_0663bc7b663e022727612c24','learned.127.0.7.2:8002.find_loans',2,'{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"find_loans","title":"Find loans","site":"127.0.7.2:8002"},"signIn":{"origin":"http://127.0.7.2:8002","page":"http://127.0.7.2:8002/loans?q=Winter","shows":{"css":"a[href*=\"logout\"]"}},"slots":{"title":{"example":"Winter"},"page":{"type":"integer","description":"Which page to begin with.","default":1,"minimum":1.0,"maximum":50.0},"pages":{"type":"integer","description":"How many pages to gather.","default":1,"minimum":1.0,"maximum":50.0}},"operations":[{"id":"loans","effect":"read","method":"GET","url":"http://127.0.7.2:8002/loans","query":{"q":{"slot":"title"}}}],"outcome":[{"from":"loans","format":"html"},{"css":"main, [role=main]","from":"loans"},{"from":"loans","anyOf":[{"css":"main > table > tbody > tr:has(td)"},{"part":"text","contains":"No results"}]},{"css":"input[name=\"q\"]","equals":{"slot":"title"},"from":"loans","code":"wrong_answer"},{"mentions":{"slot":"title"},"from":"loans","each":"main > table > tbody > tr:has(td)","every":true,"control":{"title":"qzvxkwj"},"code":"wrong_answer"}],"result":{"from":"loans","items":{"table":"main > table"},"jumps":true,"paging":{"by":"link","next":{"css":"a[rel~=next], a[class*=next i], [class*=next i] > a, a:lexbor-contains(\"Next\")","attribute":"href"},"start":{"slot":"page"},"count":{"slot":"pages"}},"emptyWhen":[{"part":"text","contains":"No results"},{"css":"main > table > tbody > tr:has(td)","mentions":{"slot":"title"},"absent":true}],"schema":{"properties":{"items":{"description":"array","items":{"properties":{"title":{"description":"string"},"due":{"description":"string"}}}}}}},"repair":{"id":"visit","effect":"read","method":"GET","url":"http://127.0.7.2:8002/","actions":[{"action":"goto","value":"/"},{"action":"fill","role":"textbox","name":"Title","value":{"slot":"title"}},{"action":"click","role":"button","name":"Find"}]}}',NULL,'["Replaced revision 1 of learned.127.0.7.2:8002.find_loans.","Proved: the example works signed in.","Kept GET http://127.0.7.2:8002/loans: it is the answer.","Dropped GET http://127.0.7.2:8002/: no input changes it, and no kept request needs it."]','trace_0663bc7c06368ac9369937c3',1798511046096,'[{"request":"GET http://127.0.7.2:8002/","reason":"no input changes it, and no kept request needs it","times":1}]','my__127_0_7_2_8002__find_loans',1);
INSERT INTO "revisions" VALUES('rev_0663bc7c6c3324c773426d7f','ws_0663bc7c6879d03a7373a0b6','learned.127.0.7.1:8001.add_note',1,'{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"add_note","title":"add_note","site":"127.0.7.1:8001"},"slots":{"customer":{"example":"Bo Marsh"},"text":{"example":"Prefers mornings"}},"operations":[{"id":"customers","effect":"read","method":"GET","url":"http://127.0.7.1:8001/api/customers","query":{"q":{"slot":"customer"}}},{"id":"notes","effect":"write","method":"POST","url":"http://127.0.7.1:8001/api/notes","json":{"customerId":{"binding":"customer_id"},"body":{"slot":"text"}},"additive":true},{"id":"notes_2","effect":"read","method":"GET","url":"http://127.0.7.1:8001/api/notes","query":{"customer":{"binding":"customer_id","via":["text"]}}},{"id":"notes_3","effect":"read","method":"GET","url":"http://127.0.7.1:8001/api/notes","path":[{"binding":"new_id"}],"fallback":true}],"bindings":{"customer_id":{"json":"$.id","from":"customers","each":"$.results[*]","where":{"json":"$.name","equals":{"slot":"customer"}}},"new_id":{"json":"$.id","from":"notes"}},"outcome":[{"from":"customers","format":"json"},{"from":"notes_2","format":"json"},{"from":"notes_2","each":"$[*]","allOf":[{"json":"$.body","equals":{"slot":"text"}},{"json":"$.customerId","equals":{"binding":"customer_id"}}],"appears":"new"},{"from":"notes_3","format":"json"},{"from":"notes_3","allOf":[{"json":"$.body","equals":{"slot":"text"}},{"json":"$.customerId","equals":{"binding":"customer_id"}}]}]}',NULL,'["Learning sends no write, so the first run will be its first test.","Kept GET http://127.0.7.1:8001/api/customers: it prepares the write.","Kept POST http://127.0.7.1:8001/api/notes: it writes.","Kept GET http://127.0.7.1:8001/api/notes: it confirms the write.","Kept GET http://127.0.7.1:8001/api/notes/24: it may confirm the write, which is a guess.","Dropped POST http://127.0.7.1:8001/api/drafts: it is a preview, a check or an autosave."]',NULL,1798511052731,'[{"request":"POST http://127.0.7.1:8001/api/drafts","reason":"it is a preview, a check or an autosave","times":1}]','my__127_0_7_1_8001__add_note',0);
CREATE TABLE runs (
	id TEXT NOT NULL, 
	workspace_id TEXT NOT NULL, 
	principal_id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	state_revision INTEGER NOT NULL, 
	capability_id TEXT, 
	harness_revision INTEGER, 
	idempotency_key TEXT, 
	request JSON NOT NULL, 
	result JSON, 
	error JSON, 
	calls INTEGER NOT NULL, 
	duration_ms FLOAT, 
	created_at BIGINT NOT NULL, requirements JSON DEFAULT '[]' NOT NULL, journal JSON DEFAULT '{}' NOT NULL, claim TEXT, is_cancelled BOOLEAN DEFAULT 0 NOT NULL, updated_at BIGINT DEFAULT '0' NOT NULL, due_at BIGINT, node_id TEXT, events JSON DEFAULT '[]' NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(workspace_id) REFERENCES workspaces (id)
);
INSERT INTO "runs" VALUES('run_0663bc7c079e1a3f4e1dc940','ws_0663bc7b663e022727612c24','key_0663bc7b6694e2f5c9bb1806','succeeded',2,'learned.127.0.7.2:8002.find_loans',2,NULL,'{"capability":"learned.127.0.7.2:8002.find_loans","input":{"title":"Winter"}}','{"title":"Club","text":"Loans\nTitle\tDue\nWinter River\tthree weeks\nWinter Café\tthree weeks","links":[],"items":[{"title":"Winter River","due":"three weeks"},{"title":"Winter Café","due":"three weeks"}]}',NULL,1,20.4,1798511046139,'[]','{}',NULL,0,1798511046167,NULL,NULL,'[["RunAccepted",1798511046139,"key_0663bc7b6694e2f5c9bb1806","0.1.0",{}],["PackagePinned",1798511046139,"server","0.1.0",{"capabilityId":"learned.127.0.7.2:8002.find_loans","harnessRevision":2}],["DispatchStarted",1798511046152,"server","0.1.0",{"operation":"loans","method":"GET","url":"http://127.0.7.2:8002/loans"}],["ObservationRecorded",1798511046162,"server","0.1.0",{"operation":"loans","status":200,"bytes":360}],["OutcomeVerified",1798511046167,"server","0.1.0",{"checks":5}],["RunFinalized",1798511046167,"server","0.1.0",{"status":"succeeded"}]]');
INSERT INTO "runs" VALUES('run_0663bc7c083fae6fe419f1b5','ws_0663bc7b663e022727612c24','key_0663bc7b675f7e7343438410','succeeded',4,'learned.127.0.7.1:8001.add_note',1,'once','{"capability":"learned.127.0.7.1:8001.add_note","input":{"customer":"Ada Quill","text":"Paid"},"idempotency_key":"once"}','{"record":{"id":21,"customerId":1,"body":"Paid"}}',NULL,4,27.0,1798511046180,'[]','{"effects":[{"operation":"notes","intent_id":"intent_0663bc7c0840006723c23957","state":"confirmed","request":"POST http://127.0.7.1:8001/api/notes","is_acknowledged":true,"resource_ref":"21"}],"account":"","inputs":{"customer":"Ada Quill","text":"Paid"},"bindings":{"customer_id":1,"new_id":21},"before":{"2":0},"looked_at":1798511046460}',NULL,0,1798511046484,NULL,NULL,'[["RunAccepted",1798511046180,"key_0663bc7b675f7e7343438410","0.1.0",{}],["PackagePinned",1798511046180,"server","0.1.0",{"capabilityId":"learned.127.0.7.1:8001.add_note","harnessRevision":1}],["DispatchStarted",1798511046459,"server","0.1.0",{"operation":"customers","method":"GET","url":"http://127.0.7.1:8001/api/customers"}],["ObservationRecorded",1798511046460,"server","0.1.0",{"operation":"customers","status":200,"bytes":111}],["BindingResolved",1798511046460,"server","0.1.0",{"binding":"customer_id","value":"1"}],["BindingResolved",1798511046461,"server","0.1.0",{"binding":"customer_id","value":"1"}],["DispatchStarted",1798511046461,"server","0.1.0",{"operation":"notes_2","method":"GET","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511046462,"server","0.1.0",{"operation":"notes_2","status":200,"bytes":2}],["BindingResolved",1798511046462,"server","0.1.0",{"binding":"customer_id","value":"1"}],["BindingResolved",1798511046462,"server","0.1.0",{"binding":"customer_id","value":"1"}],["BindingResolved",1798511046463,"server","0.1.0",{"binding":"customer_id","value":"1"}],["DecisionRecorded",1798511046463,"server","0.1.0",{"reason":"The key''s policy allows this write without approval."}],["BindingResolved",1798511046463,"server","0.1.0",{"binding":"customer_id","value":"1"}],["OperationIntentRecorded",1798511046463,"server","0.1.0",{"operation":"notes","intentId":"intent_0663bc7c0840006723c23957","nodeId":"95637647"}],["DispatchStarted",1798511046466,"server","0.1.0",{"operation":"notes","method":"POST","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511046472,"server","0.1.0",{"operation":"notes","status":201,"bytes":43}],["BindingResolved",1798511046473,"server","0.1.0",{"binding":"new_id","value":"21"}],["DispatchStarted",1798511046478,"server","0.1.0",{"operation":"notes_2","method":"GET","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511046480,"server","0.1.0",{"operation":"notes_2","status":200,"bytes":45}],["OutcomeVerified",1798511046480,"server","0.1.0",{"checks":5}],["RunFinalized",1798511046480,"server","0.1.0",{"status":"succeeded"}]]');
INSERT INTO "runs" VALUES('run_0663bc7c0d139081139ba320','ws_0663bc7b663e022727612c24','key_0663bc7b675f7e7343438410','failed',3,'learned.127.0.7.1:8001.add_note',1,NULL,'{"capability":"learned.127.0.7.1:8001.add_note","input":{"customer":"Ada Quill","text":" "}}',NULL,'{"code":"rejected","message":"127.0.7.1:8001 did not take the write: it answered 422, \"body: may not be blank\""}',3,105.5,1798511046497,'[]','{"effects":[{"operation":"notes","intent_id":"intent_0663bc7c0d13eb82fb28ccec","state":"rejected","request":"POST http://127.0.7.1:8001/api/notes","is_acknowledged":false,"resource_ref":""}],"account":"","inputs":{"customer":"Ada Quill","text":" "},"bindings":{"customer_id":1},"before":{"2":0},"looked_at":1798511046555}',NULL,0,1798511046614,NULL,NULL,'[["RunAccepted",1798511046497,"key_0663bc7b675f7e7343438410","0.1.0",{}],["PackagePinned",1798511046497,"server","0.1.0",{"capabilityId":"learned.127.0.7.1:8001.add_note","harnessRevision":1}],["DispatchStarted",1798511046511,"server","0.1.0",{"operation":"customers","method":"GET","url":"http://127.0.7.1:8001/api/customers"}],["ObservationRecorded",1798511046554,"server","0.1.0",{"operation":"customers","status":200,"bytes":111}],["BindingResolved",1798511046555,"server","0.1.0",{"binding":"customer_id","value":"1"}],["BindingResolved",1798511046556,"server","0.1.0",{"binding":"customer_id","value":"1"}],["DispatchStarted",1798511046556,"server","0.1.0",{"operation":"notes_2","method":"GET","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511046603,"server","0.1.0",{"operation":"notes_2","status":200,"bytes":45}],["BindingResolved",1798511046604,"server","0.1.0",{"binding":"customer_id","value":"1"}],["BindingResolved",1798511046604,"server","0.1.0",{"binding":"customer_id","value":"1"}],["BindingResolved",1798511046605,"server","0.1.0",{"binding":"customer_id","value":"1"}],["DecisionRecorded",1798511046605,"server","0.1.0",{"reason":"The key''s policy allows this write without approval."}],["BindingResolved",1798511046605,"server","0.1.0",{"binding":"customer_id","value":"1"}],["OperationIntentRecorded",1798511046605,"server","0.1.0",{"operation":"notes","intentId":"intent_0663bc7c0d13eb82fb28ccec","nodeId":"95637647"}],["DispatchStarted",1798511046608,"server","0.1.0",{"operation":"notes","method":"POST","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511046613,"server","0.1.0",{"operation":"notes","status":422,"bytes":42}],["RunFinalized",1798511046614,"server","0.1.0",{"status":"failed","code":"rejected"}]]');
INSERT INTO "runs" VALUES('run_0663bc7c0ef282c4a1543cb8','ws_0663bc7b663e022727612c24','key_0663bc7b6694e2f5c9bb1806','input_required',2,'learned.127.0.7.1:8001.add_note',1,NULL,'{"capability":"learned.127.0.7.1:8001.add_note","input":{"customer":"Ada Quill","text":"Approved"}}',NULL,NULL,2,50.7,1798511046619,'[{"kind":"approval","reason":"The tool \"add_note\" needs approval to write.\nInputs:\n  customer: \"Ada Quill\"\n  text: \"Approved\"\nIt will send:\nPOST http://127.0.7.1:8001/api/notes\n  customerId: 1\n  body: \"Approved\"","situation":"The tool \"add_note\" needs approval to write.","expiration":1798597446679,"about":"write","name":"","id":"req_0663bc7c0fdd9646ef12ee59","revision":1,"state":"open","value":"6e66f06cac155b5a0dcdb51d97f5a42731235a22c6ec165f7e388d8e398794b5","options":[],"url":"","is_owners":false,"slot":{},"feeds":[],"writes":[{"operation":"notes","method":"POST","url":"http://127.0.7.1:8001/api/notes","body":{"customerId":1,"body":"Approved"}}],"details":"Inputs:\n  customer: \"Ada Quill\"\n  text: \"Approved\"\nIt will send:\nPOST http://127.0.7.1:8001/api/notes\n  customerId: 1\n  body: \"Approved\"","origin":"","login_origin":"","login_field":"","account":""}]','{"effects":[{"operation":"notes","intent_id":"intent_0663bc7c0ef2c0eb8e2e06f0","state":"unstarted","request":"","is_acknowledged":false,"resource_ref":""}],"account":"","inputs":{"customer":"Ada Quill","text":"Approved"},"bindings":{"customer_id":1},"before":{"2":0},"looked_at":1798511046675}',NULL,0,1798511046680,1798597446679,NULL,'[["RunAccepted",1798511046619,"key_0663bc7b6694e2f5c9bb1806","0.1.0",{}],["PackagePinned",1798511046619,"server","0.1.0",{"capabilityId":"learned.127.0.7.1:8001.add_note","harnessRevision":1}],["DispatchStarted",1798511046631,"server","0.1.0",{"operation":"customers","method":"GET","url":"http://127.0.7.1:8001/api/customers"}],["ObservationRecorded",1798511046674,"server","0.1.0",{"operation":"customers","status":200,"bytes":111}],["BindingResolved",1798511046675,"server","0.1.0",{"binding":"customer_id","value":"1"}],["BindingResolved",1798511046676,"server","0.1.0",{"binding":"customer_id","value":"1"}],["DispatchStarted",1798511046676,"server","0.1.0",{"operation":"notes_2","method":"GET","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511046677,"server","0.1.0",{"operation":"notes_2","status":200,"bytes":45}],["BindingResolved",1798511046678,"server","0.1.0",{"binding":"customer_id","value":"1"}],["BindingResolved",1798511046678,"server","0.1.0",{"binding":"customer_id","value":"1"}],["BindingResolved",1798511046679,"server","0.1.0",{"binding":"customer_id","value":"1"}],["RequirementIssued",1798511046680,"server","0.1.0",{"requirementId":"req_0663bc7c0fdd9646ef12ee59","kind":"approval","revision":1}]]');
INSERT INTO "runs" VALUES('run_0663bc7c0fff98e7e8540ba7','ws_0663bc7b663e022727612c24','key_0663bc7b675f7e7343438410','input_required',2,'learned.127.0.7.1:8001.move_customer',1,NULL,'{"capability":"learned.127.0.7.1:8001.move_customer","input":{"customer":"Sam Lee","city":"Oslo"}}',NULL,NULL,1,6.2,1798511046688,'[{"kind":"choice","reason":"3 entries on the site match \"Sam Lee\". Choose one of the options.","situation":"3 entries on the site match \"Sam Lee\".","expiration":1798597446702,"about":"binding","name":"id","id":"req_0663bc7c1035340a25b1feb4","revision":1,"state":"open","value":null,"options":[{"id":"3","label":"id: 3, name: Sam Lee, city: Bath, phone: 3, active: true","value":"3"},{"id":"4","label":"id: 4, name: Sam Lee, city: Hull, phone: 3, active: true","value":"4"},{"id":"5","label":"id: 5, name: Sam Lee, city: Ely, phone: 3, active: true","value":"5"}],"url":"","is_owners":false,"slot":{},"feeds":["id_2","name","phone","tags","active"],"writes":[],"details":"","origin":"","login_origin":"","login_field":"","account":""}]','{"effects":[{"operation":"put_customers","intent_id":"intent_0663bc7c0fffd59ab6cd7939","state":"unstarted","request":"","is_acknowledged":false,"resource_ref":""}],"account":"","inputs":{},"bindings":{},"before":{},"looked_at":0}',NULL,0,1798511046702,1798597446702,NULL,'[["RunAccepted",1798511046688,"key_0663bc7b675f7e7343438410","0.1.0",{}],["PackagePinned",1798511046688,"server","0.1.0",{"capabilityId":"learned.127.0.7.1:8001.move_customer","harnessRevision":1}],["DispatchStarted",1798511046699,"server","0.1.0",{"operation":"customers","method":"GET","url":"http://127.0.7.1:8001/api/customers"}],["ObservationRecorded",1798511046700,"server","0.1.0",{"operation":"customers","status":200,"bytes":276}],["RequirementIssued",1798511046702,"server","0.1.0",{"requirementId":"req_0663bc7c1035340a25b1feb4","kind":"choice","revision":1}]]');
INSERT INTO "runs" VALUES('run_0663bc7c105f246a2617171f','ws_0663bc7b663e022727612c24','key_0663bc7b6694e2f5c9bb1806','input_required',2,'learned.127.0.7.2:8002.find_loans',2,NULL,'{"capability":"learned.127.0.7.2:8002.find_loans"}',NULL,NULL,0,0.2,1798511046713,'[{"kind":"data","reason":"The input \"title\" is missing.","situation":"The input \"title\" is missing.","expiration":1798597446713,"about":"slot","name":"title","id":"req_0663bc7c106066a06da31a0e","revision":1,"state":"open","value":null,"options":[],"url":"","is_owners":false,"slot":{"example":"Winter"},"feeds":[],"writes":[],"details":"","origin":"","login_origin":"","login_field":"","account":""}]','{}',NULL,0,1798511046713,1798597446713,NULL,'[["RunAccepted",1798511046713,"key_0663bc7b6694e2f5c9bb1806","0.1.0",{}],["PackagePinned",1798511046713,"server","0.1.0",{"capabilityId":"learned.127.0.7.2:8002.find_loans","harnessRevision":2}],["RequirementIssued",1798511046713,"server","0.1.0",{"requirementId":"req_0663bc7c106066a06da31a0e","kind":"data","revision":1}]]');
INSERT INTO "runs" VALUES('run_0663bc7c106f9a79371e785d','ws_0663bc7b663e022727612c24','key_0663bc7b675f7e7343438410','outcome_unknown',3,'learned.127.0.7.1:8001.add_note',1,NULL,'{"capability":"learned.127.0.7.1:8001.add_note","input":{"customer":"Ada Quill","text":"Call back"}}',NULL,'{"code":"outcome_unknown","message":"POST http://127.0.7.1:8001/api/notes was sent, and may have landed. The connection to 127.0.7.1:8001 broke. A read of the site does not show it. Do not send it again: call unbrowse_reconcile, or have a person look at the site."}',9,2137.2,1798511046717,'[]','{"effects":[{"operation":"notes","intent_id":"intent_0663bc7c106fd1a8ce9ff343","state":"uncertain","request":"POST http://127.0.7.1:8001/api/notes","is_acknowledged":false,"resource_ref":""}],"account":"","inputs":{"customer":"Ada Quill","text":"Call back"},"bindings":{"customer_id":1},"before":{"2":0},"looked_at":1798511046731}','e8da1e76d4c588356faf4f82c4575a884e5dcb96fa70332c1e8db2347d78927c',0,1798511048861,1798511053861,NULL,'[["RunAccepted",1798511046717,"key_0663bc7b675f7e7343438410","0.1.0",{}],["PackagePinned",1798511046717,"server","0.1.0",{"capabilityId":"learned.127.0.7.1:8001.add_note","harnessRevision":1}],["DispatchStarted",1798511046727,"server","0.1.0",{"operation":"customers","method":"GET","url":"http://127.0.7.1:8001/api/customers"}],["ObservationRecorded",1798511046730,"server","0.1.0",{"operation":"customers","status":200,"bytes":111}],["BindingResolved",1798511046731,"server","0.1.0",{"binding":"customer_id","value":"1"}],["BindingResolved",1798511046731,"server","0.1.0",{"binding":"customer_id","value":"1"}],["DispatchStarted",1798511046731,"server","0.1.0",{"operation":"notes_2","method":"GET","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511046732,"server","0.1.0",{"operation":"notes_2","status":200,"bytes":45}],["BindingResolved",1798511046733,"server","0.1.0",{"binding":"customer_id","value":"1"}],["BindingResolved",1798511046733,"server","0.1.0",{"binding":"customer_id","value":"1"}],["BindingResolved",1798511046734,"server","0.1.0",{"binding":"customer_id","value":"1"}],["DecisionRecorded",1798511046734,"server","0.1.0",{"reason":"The key''s policy allows this write without approval."}],["BindingResolved",1798511046735,"server","0.1.0",{"binding":"customer_id","value":"1"}],["OperationIntentRecorded",1798511046735,"server","0.1.0",{"operation":"notes","intentId":"intent_0663bc7c106fd1a8ce9ff343","nodeId":"95637647"}],["DispatchStarted",1798511046737,"server","0.1.0",{"operation":"notes","method":"POST","url":"http://127.0.7.1:8001/api/notes"}],["DispatchStarted",1798511046845,"server","0.1.0",{"operation":"customers","method":"GET","url":"http://127.0.7.1:8001/api/customers"}],["ObservationRecorded",1798511046846,"server","0.1.0",{"operation":"customers","status":200,"bytes":111}],["DispatchStarted",1798511046847,"server","0.1.0",{"operation":"notes_2","method":"GET","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511046849,"server","0.1.0",{"operation":"notes_2","status":200,"bytes":45}],["DispatchStarted",1798511047352,"server","0.1.0",{"operation":"customers","method":"GET","url":"http://127.0.7.1:8001/api/customers"}],["ObservationRecorded",1798511047353,"server","0.1.0",{"operation":"customers","status":200,"bytes":111}],["DispatchStarted",1798511047354,"server","0.1.0",{"operation":"notes_2","method":"GET","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511047354,"server","0.1.0",{"operation":"notes_2","status":200,"bytes":45}],["DispatchStarted",1798511048858,"server","0.1.0",{"operation":"customers","method":"GET","url":"http://127.0.7.1:8001/api/customers"}],["ObservationRecorded",1798511048860,"server","0.1.0",{"operation":"customers","status":200,"bytes":111}],["DispatchStarted",1798511048860,"server","0.1.0",{"operation":"notes_2","method":"GET","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511048861,"server","0.1.0",{"operation":"notes_2","status":200,"bytes":45}],["RunFinalized",1798511048861,"server","0.1.0",{"status":"outcome_unknown","code":"outcome_unknown"}]]');
INSERT INTO "runs" VALUES('run_0663bc7c408541ffc0868322','ws_0663bc7b663e022727612c24','key_0663bc7b675f7e7343438410','succeeded',6,'learned.127.0.7.1:8001.add_note',1,'73fad4c881698bf2c558eef48c037d07.2','{"capability":"learned.127.0.7.1:8001.add_note","input":{"customer":"Bo Marsh","text":"By the job"},"idempotency_key":"73fad4c881698bf2c558eef48c037d07.2","interaction_mode":"unattended"}','{"record":{"id":22,"customerId":2,"body":"By the job"}}',NULL,6,152.5,1798511049868,'[{"kind":"approval","reason":"The tool \"add_note\" needs approval to write.\nInputs:\n  customer: \"Bo Marsh\"\n  text: \"By the job\"\nIt will send:\nPOST http://127.0.7.1:8001/api/notes\n  customerId: 2\n  body: \"By the job\"","situation":"The tool \"add_note\" needs approval to write.","expiration":1798597449955,"about":"write","name":"","id":"req_0663bc7c41d96cedead898d5","revision":2,"state":"answered","value":"ee8e915c2af684e0edba3475619016629d64e563a6068fde2fcfea47a8818189","options":[],"url":"","is_owners":false,"slot":{},"feeds":[],"writes":[{"operation":"notes","method":"POST","url":"http://127.0.7.1:8001/api/notes","body":{"customerId":2,"body":"By the job"}}],"details":"Inputs:\n  customer: \"Bo Marsh\"\n  text: \"By the job\"\nIt will send:\nPOST http://127.0.7.1:8001/api/notes\n  customerId: 2\n  body: \"By the job\"","origin":"","login_origin":"","login_field":"","account":""}]','{"effects":[{"operation":"notes","intent_id":"intent_0663bc7c40859ce265362a7a","state":"confirmed","request":"POST http://127.0.7.1:8001/api/notes","is_acknowledged":true,"resource_ref":"22"}],"account":"","inputs":{"customer":"Bo Marsh","text":"By the job"},"bindings":{"customer_id":2,"new_id":22},"before":{"2":0},"looked_at":1798511050042}',NULL,0,1798511050115,NULL,NULL,'[["RunAccepted",1798511049868,"key_0663bc7b675f7e7343438410","0.1.0",{"byJob":"73fad4c881698bf2c558eef48c037d07"}],["PackagePinned",1798511049868,"server","0.1.0",{"capabilityId":"learned.127.0.7.1:8001.add_note","harnessRevision":1}],["DispatchStarted",1798511049894,"server","0.1.0",{"operation":"customers","method":"GET","url":"http://127.0.7.1:8001/api/customers"}],["ObservationRecorded",1798511049898,"server","0.1.0",{"operation":"customers","status":200,"bytes":103}],["BindingResolved",1798511049899,"server","0.1.0",{"binding":"customer_id","value":"2"}],["BindingResolved",1798511049899,"server","0.1.0",{"binding":"customer_id","value":"2"}],["DispatchStarted",1798511049900,"server","0.1.0",{"operation":"notes_2","method":"GET","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511049948,"server","0.1.0",{"operation":"notes_2","status":200,"bytes":2}],["BindingResolved",1798511049948,"server","0.1.0",{"binding":"customer_id","value":"2"}],["BindingResolved",1798511049949,"server","0.1.0",{"binding":"customer_id","value":"2"}],["BindingResolved",1798511049955,"server","0.1.0",{"binding":"customer_id","value":"2"}],["RequirementIssued",1798511049955,"server","0.1.0",{"requirementId":"req_0663bc7c41d96cedead898d5","kind":"approval","revision":1}],["RequirementAnswered",1798511049996,"key_0663bc7b675f7e7343438410","0.1.0",{"requirementId":"req_0663bc7c41d96cedead898d5","state":"answered"}],["DispatchStarted",1798511050040,"server","0.1.0",{"operation":"customers","method":"GET","url":"http://127.0.7.1:8001/api/customers"}],["ObservationRecorded",1798511050041,"server","0.1.0",{"operation":"customers","status":200,"bytes":103}],["BindingResolved",1798511050042,"server","0.1.0",{"binding":"customer_id","value":"2"}],["BindingResolved",1798511050046,"server","0.1.0",{"binding":"customer_id","value":"2"}],["DispatchStarted",1798511050046,"server","0.1.0",{"operation":"notes_2","method":"GET","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511050047,"server","0.1.0",{"operation":"notes_2","status":200,"bytes":2}],["BindingResolved",1798511050050,"server","0.1.0",{"binding":"customer_id","value":"2"}],["BindingResolved",1798511050050,"server","0.1.0",{"binding":"customer_id","value":"2"}],["BindingResolved",1798511050055,"server","0.1.0",{"binding":"customer_id","value":"2"}],["BindingResolved",1798511050055,"server","0.1.0",{"binding":"customer_id","value":"2"}],["OperationIntentRecorded",1798511050055,"server","0.1.0",{"operation":"notes","intentId":"intent_0663bc7c40859ce265362a7a","nodeId":"95637647"}],["DispatchStarted",1798511050058,"server","0.1.0",{"operation":"notes","method":"POST","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511050072,"server","0.1.0",{"operation":"notes","status":201,"bytes":49}],["BindingResolved",1798511050072,"server","0.1.0",{"binding":"new_id","value":"22"}],["DispatchStarted",1798511050090,"server","0.1.0",{"operation":"notes_2","method":"GET","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511050114,"server","0.1.0",{"operation":"notes_2","status":200,"bytes":51}],["OutcomeVerified",1798511050115,"server","0.1.0",{"checks":5}],["RunFinalized",1798511050115,"server","0.1.0",{"status":"succeeded"}]]');
INSERT INTO "runs" VALUES('run_0663bc7c6d928ea752dee4b1','ws_0663bc7c6879d03a7373a0b6','key_0663bc7c686a33c9aa37bf2a','working',2,'learned.127.0.7.1:8001.add_note',1,NULL,'{"capability":"learned.127.0.7.1:8001.add_note","input":{"customer":"Bo Marsh","text":"Under way"}}',NULL,NULL,2,NULL,1798511052821,'[]','{"effects":[{"operation":"notes","intent_id":"intent_0663bc7c6d92cf034646e539","state":"dispatched","request":"POST http://127.0.7.1:8001/api/notes","is_acknowledged":false,"resource_ref":""}],"account":"","inputs":{"customer":"Bo Marsh","text":"Under way"},"bindings":{"customer_id":2},"before":{"2":0},"looked_at":1798511052863}','9f240566a2532a0900d3d3dd94885c6ef98e55ebf66c4f06e177b54d3ad9b620',0,1798511052913,NULL,'95637647','[["RunAccepted",1798511052821,"key_0663bc7c686a33c9aa37bf2a","0.1.0",{}],["PackagePinned",1798511052821,"server","0.1.0",{"capabilityId":"learned.127.0.7.1:8001.add_note","harnessRevision":1}],["DispatchStarted",1798511052855,"server","0.1.0",{"operation":"customers","method":"GET","url":"http://127.0.7.1:8001/api/customers"}],["ObservationRecorded",1798511052862,"server","0.1.0",{"operation":"customers","status":200,"bytes":103}],["BindingResolved",1798511052862,"server","0.1.0",{"binding":"customer_id","value":"2"}],["BindingResolved",1798511052863,"server","0.1.0",{"binding":"customer_id","value":"2"}],["DispatchStarted",1798511052863,"server","0.1.0",{"operation":"notes_2","method":"GET","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511052910,"server","0.1.0",{"operation":"notes_2","status":200,"bytes":2}],["BindingResolved",1798511052911,"server","0.1.0",{"binding":"customer_id","value":"2"}],["BindingResolved",1798511052911,"server","0.1.0",{"binding":"customer_id","value":"2"}],["BindingResolved",1798511052913,"server","0.1.0",{"binding":"customer_id","value":"2"}],["DecisionRecorded",1798511052913,"server","0.1.0",{"reason":"The key''s policy allows this write without approval."}],["BindingResolved",1798511052913,"server","0.1.0",{"binding":"customer_id","value":"2"}],["OperationIntentRecorded",1798511052913,"server","0.1.0",{"operation":"notes","intentId":"intent_0663bc7c6d92cf034646e539","nodeId":"95637647"}]]');
CREATE TABLE sign_ins (
	workspace_id TEXT NOT NULL, 
	origin TEXT NOT NULL, 
	flow JSON NOT NULL, 
	learned_at BIGINT NOT NULL, 
	PRIMARY KEY (workspace_id, origin), 
	FOREIGN KEY(workspace_id) REFERENCES workspaces (id)
);
INSERT INTO "sign_ins" VALUES('ws_0663bc7b663e022727612c24','http://127.0.7.2:8002','{"origin":"http://127.0.7.2:8002","loginOrigin":"http://127.0.7.2:8002","page":"http://127.0.7.2:8002/","operations":[{"id":"page","effect":"read","method":"GET","url":"http://127.0.7.2:8002/","headers":{"accept-language":"en-US"}},{"id":"login","effect":"read","method":"POST","url":"http://127.0.7.2:8002/login","headers":{"accept-language":"en-US","referer":"http://127.0.7.2:8002/"},"form":{"csrf":{"binding":"csrf"},"next":{"binding":"next"},"member":{"secret":"username"},"word":{"secret":"password"}}}],"bindings":{"csrf":{"css":"form:has(input[name=\"member\"]) input[type=hidden][name=\"csrf\"]","attribute":"value","from":"page","secret":true},"next":{"css":"form:has(input[name=\"member\"]) input[type=hidden][name=\"next\"]","attribute":"value","from":"page","secret":true}},"outcome":[{"cookie":"club8002","from":"login"}]}',1798511043323);
CREATE TABLE tickets (
	digest TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	key_id TEXT, 
	content JSON NOT NULL, 
	expires_at BIGINT NOT NULL, 
	used_at BIGINT, 
	PRIMARY KEY (digest), 
	FOREIGN KEY(key_id) REFERENCES api_keys (id)
);
INSERT INTO "tickets" VALUES('92b00102e061e9f901913eb180ee1712ba3b9e54043b4adcfe3f570a0b2ad9a0','applicant',NULL,'{"response_types":["code"],"scope":null,"client_name":"Notes","client_uri":null,"logo_uri":null,"contacts":null,"tos_uri":null,"policy_uri":null,"jwks_uri":null,"jwks":null,"software_id":null,"software_version":null,"redirect_uris":["http://127.0.0.1:9/callback"],"token_endpoint_auth_method":"none","grant_types":["authorization_code","refresh_token"],"application_type":"native","client_id":"76d9e0cc-adfb-47f1-9ffc-dbbded3b14c8","client_secret":null,"client_id_issued_at":1798511048,"client_secret_expires_at":null,"issuer":null}',1798597448912,NULL);
INSERT INTO "tickets" VALUES('2cd1291a3043b24fa2e729babfcf3647d1019b10391fbae1013c8e038dc5307e','consent',NULL,'{"client_id":"76d9e0cc-adfb-47f1-9ffc-dbbded3b14c8","audience":"/mcp","params":{"state":"s 1&","scopes":null,"code_challenge":"dKcRqxY8hsjjD7iSxKny3eHwoS1woba89qpUhqVZC3w","redirect_uri":"http://127.0.0.1:9/callback","redirect_uri_provided_explicitly":true,"resource":"http://127.0.0.1:37793/mcp"}}',1798511948954,1798511049027);
INSERT INTO "tickets" VALUES('d09b072006af2c42c0311bf17ecb8f6c97a78b47409f5e0f1cbbd7c728ff32bc','code','key_0663bc7c33c0940df70033b1','{"client_id":"76d9e0cc-adfb-47f1-9ffc-dbbded3b14c8","audience":"/mcp","params":{"state":"s 1&","scopes":null,"code_challenge":"dKcRqxY8hsjjD7iSxKny3eHwoS1woba89qpUhqVZC3w","redirect_uri":"http://127.0.0.1:9/callback","redirect_uri_provided_explicitly":true,"resource":"http://127.0.0.1:37793/mcp"}}',1798511169035,1798511049044);
INSERT INTO "tickets" VALUES('8b8ee88a3e0117f88e102a76d7de2527fd6c9a98bc0a5eff7aa7d6ea3c093b2e','client',NULL,'{"response_types":["code"],"scope":null,"client_name":"Notes","client_uri":null,"logo_uri":null,"contacts":null,"tos_uri":null,"policy_uri":null,"jwks_uri":null,"jwks":null,"software_id":null,"software_version":null,"redirect_uris":["http://127.0.0.1:9/callback"],"token_endpoint_auth_method":"none","grant_types":["authorization_code","refresh_token"],"application_type":"native","client_id":"76d9e0cc-adfb-47f1-9ffc-dbbded3b14c8","client_secret":null,"client_id_issued_at":1798511048,"client_secret_expires_at":null,"issuer":null}',1830047049046,NULL);
INSERT INTO "tickets" VALUES('cf45bb04845cf60b7bf96c505baf4c3c106fd605773ac3a46cce5bd556698eea','access','key_0663bc7c33c0940df70033b1','{"client_id":"76d9e0cc-adfb-47f1-9ffc-dbbded3b14c8","audience":"/mcp","scopes":[]}',1798514649047,NULL);
INSERT INTO "tickets" VALUES('97be9ea7111f96cca755ba0c78756d9ea50a889e12f104cb4c387a96b89cac6e','refresh','key_0663bc7c33c0940df70033b1','{"client_id":"76d9e0cc-adfb-47f1-9ffc-dbbded3b14c8","audience":"/mcp","scopes":[]}',1806287049048,NULL);
CREATE TABLE traces (
	id TEXT NOT NULL, 
	workspace_id TEXT NOT NULL, 
	gzipped BLOB NOT NULL, 
	created_at BIGINT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(workspace_id) REFERENCES workspaces (id)
);
INSERT INTO "traces" VALUES('trace_0663bc7bdb20aea63201457a','ws_0663bc7b663e022727612c24',X'1F8B0800C319336B00FFED5A6D6FDB3610FE2B9C80BECEB25EFC2AC74ED0B56B0B34598B264307D4C34049B4AD59261D89B2DD06FDEFBB2325C7961DDBC99AED43937C88C497E31D797CEEB953AE8C814826541A1D6264DC4FC43C655599D0805933C7A81043D2748C9DF84C0319099EC2EBE72B43CD715A5EBBE13876ADD96CD6AAF556B3B61C869386420A9C38A371C6B06124E5B463598EDBAADAD556D5EDB46DDBC5115912633FF545263B7E4CF9D8F856211BAB78ED76B5556BB6D756A1991483288EF54A59AC8D4959C2E98491294DD3B948C29555B66A61C56218F113CE16B2673DAABDDEB67EABE6B955C759373288A3608CD213112B23FD4C4AC1B125A63E53769D8A218954536EE8DD55F06CAFDA6E7BF5B52D28CC2F549060852F166B3A5C4412F45B3D8DF328665C6253C4A799DA36590CDAA9E7C9B6CD69BB35BB6ABBEB8A1DB239AF23BEFF7460C93F4151B60846940FD90D4ED8029F725B0D183846A1605028826C925B99B0CB8CA568E79531617224D48837BF5EEC3D181C30623464895AF8335C85804DD5D6E1565B2339892B743A0557A07847AC05B6FCBC28B74EE2A3CB9E5DF52AD1840E99F5F722CE9FE82C1AE48F73E64F8BD6291F569E5BCFD5A4F6DA026934E42C348BFD389AF5FC9A1AD632609F0A054DC60311467C889A0EBF46D30A09D920A69255889F54C8D754866BE3E1E60D33500DC7336EFE7EAE7B03C13953B71F3BC68C4D4D1A4733A67B47023615DA4BD75AF5A52C30074C062333C4AD8751CB1329F54F44A896E5B01743D050CBBE9E9F46D086FD826FF4E16DC7BE1347CFCAA6C3044ECB8C38CCCF1266E6479F2A35F33130C70453F50D38135F0142A8D5A8DAE4E91F8E73444E239E2DC8A2DDFCAB597F465EC0E1B24FCC7F1749AB516B556B4DF2F4DDDB8BB3D30A89A331236F583016CFC8CB512226CC721A4D0038F825E7744093289F726D12EC474671DDBEF19B909D17E62F09E561DF8073EC1BED3EF4F40D252BCA26792BC8EC1B2509E644F8708995E976B96F0AE78CE8AE9751E6A000BC46BE08BF285407903512964E01D611BBAE8C545299A193D76CB7ECF4E00512B6CB04D418CA118ACDD70CF1B8E0F52203BF723DF28A05C4B5DD26B1DD8E5BEB349AE4CDD985562F16FA86E0F00DC8CD4F3C99E9D3CC665120125E56795B60687AED6AB3A650F1FBDEFC72547800820720F8B180C0B5EDFD40D06CB49791426184FC325590B00C8F470422779232D9CBE4C0CC47DF023800ADCBB0A0E383340321C6915A2D4893412F6121305516DA03EA78353FA0753668C163EB887CA072B4EC3F02709EB073082BBD982ED651A6FB138429B48160203FEE025DA04B03FA8632A16F1C77155F3AD6F4AE6BE9B76E1CF13149580C500E00C6FB0619256C006F602EED54709E2613C75D5A74692C84AE42163DEE5AC5A8098D38CC71969DF0D84568279AC680E829C46058485374785FCAEB73B2F2D3554C8FA065306814852143FD9029C33B6E1FBC29BA0EAF376E24A8791BB1C8A957C45A2737CDCFD598B089CF12B42689A8A94834687396B71E9375230A827F6D06D2FDF2EC0F791AB0B9B4A6EBC596E837982DB8E2AEB0308AAB2A5FE89127E8CF4F8E483A12735EC597973A28429F1AA7F60E16F9C8668CC65D4BCB2B6F176439780CB9BD4A187A85A5DBC1C27C5AE10C5BA5948EC042870019CA598C6F5BA264ABEE35204AD6317D3A3C4A7E787FBE9F202BEFFDE159320D460CD0884BC8C370332674810CB397D3A4DD2C7A935D394E7D3BA8AE651AE67C3E37F1EC4DC8D914DF6739A73F1417F7B3789144C5F96ECDE01571038C6389666E87A5B7F79420A4006666AE716989873CE16E79C2EEB8FA58154D1EB9AFA16CF25883778F86F43102E27534F69CC075C281EDD61A8C366C6F67EE812596B584FBCEB947EB86DCE3A448970EA11571E663A5EADA18B749DDC00D7C46A11A65DBF523F2162EC67B1E7FD9433236394BCAA85CE1246780192F0033DC8607CCCBCEC559BBC8CA76B06F4039C669D4BF7F31E4E401E7FF1DCE1FCA568303DC6ECD7BF603F90346FF88B59C835238B7EEDD470AB782BF5B52B8D562D4ED72AE977039EE9071415C22EB5917706E4CBB189DB1AEB535EBFAC4E200AA7A908F1569D76A9A45798ADC5D275639A3BF2CA71FAAF88EC372268F35EF6572D0DD4FDDDBAE071560B7791F052E30E0E4B277FD31E0A1D07D53A1FB50420DB58EFF01BA978CE67B57DC1F08F57F59783F08AC6BDE03586F07EB530178B60BAA097E2485B20E30A724181D0CDDCBAA98064A55AED11517497DACFA4928E7C9D1B1427A7C7895C11F6C0B8FF514F211BE9825F82EA11EC8C89CB1715A1AF21E54A249B87BD05B9AC077F20D4956AEC8B20284C155D596D4A775087C2AC8F5B9DAA23ED73149829E7DBEAA615FAEE8B7ECCA35DBDE996BB4D68959C2143F25E267A53D9FBD374210145D51E93225D005D6B5D0EFD3148AB4BABE7A53D96155BC0AC2F0F96B5983BD0B23283BD97DB9945674CDB32C70ADC2BDD4B3A5BAB7389A059E567624D5B66546E177B79953B8E1EE3916FC23021AB1E19DFF00BC5A64C27B220000',1798511043223);
INSERT INTO "traces" VALUES('trace_0663bc7c06368ac9369937c3','ws_0663bc7b663e022727612c24',X'1F8B0800C619336B00FFED576D6FDB3610FE2B9C3EB59D65BDD8925FE2B8E8DAAE039AEEC39AA103AA61A0A493C45926158972DC06FDEFBBA3642776DCAEC05A6C038AC08874EF249F7B8EBAB13255AFB9B6E6CC6A655CABEB0686BAE609381BCF1A304BF366454A7AE689164A36F8FAF6C6323EDE64360D3CCF1D8F47C168380983BD15F9E44A2BF2DBF0B20512145A5773C7F1FCC9D01D4E86FE7CEABA3E59B475497A1EAB56CFE392CB95F561C0EE25998C8361E84E0F9264A22C2944AD4A9343C356C76A4BA292C760E25E0A8DCABB95BC1152437D27F5C9D29C535504EE6C320CA7E3832A925224ABBB65C4ADD64A1E54F1A390E96764FC1D03C33629B8CCE1237B1D86C3C92CF0D17045317185A94ADA35486D4A80AB161A3A9E1B6B0DBA50C6E2C5F3CBBF4F8EDE05F0146A93F82D9E780295094ADBEA147A5D0E7855E1623941C1D992E4FBEDB1745D9E5D9DBBC3D940AC790ECE9FDBB27FE21B91F58FD710573B6925F3C123E791719A1E2468442E21B577FB71B6398F47C66C62E13EED0AB441262A1532A74AF3F7A21AB014B2926B18B0B81EB0F78D4E0FEC1161798BA5913D48FBD7D79D36515282013929560095CD4BB1819D56AD8471499A3A3BAF21C58680D44D82719C8DDCC40D5337C8BCF1194BCA362668DFDA4CC6899BF0C0E593CCE799EB9FB106B8DEEBBB0485C253C3F047FD61740D2476063A29EC94CE16ADF6477EA45FABD4142971B373DC822EF6AD7F2350467A25EFE9DAA66B8AC75EE7D556798D70B08544FFB606BBC75663CAEC6DD0C7C6BDECC0F74ABDC786E44E3074D983DF3CEF8C5D08D96ED9761AFE118E1FB227881E7803F14BA19D6034198E42F6E0E54F97AF2E06AC142B602F2059A987EC6951AB35385E102253E01F7BCD335E8BDEE57649B81F2DA7BC91F5B3D2F327F60F359769642150226B1AA126B24C2CD1AE7B29C68CACA308F65AC5A2A388C7EEB1AE4220114B7669CC722800F569ACD277861D91ADB0EF9A0AE99158E8C66A34D72D7591EFBAC75D8530D3B85D760932D70585F5C7B33D028D4ABFAB4C35FBB6435015BC6E409FB73AB3A79D754AC78B56972D02DD9FB16790603E3F64AE3FF7C77377C45EBCBADC2DA7DEF484B71189AAE5E10216DF219C2829A38E5E2E9037F83E6364999C91B55C6862D2E553C4F7C2E99E17A5902B5643891B8E816564B1A2860CDFB03A3E1F9057C7294B9E72B6E03BB553AA1CE91EF517C037B070F872E1F4968B351712FDBCE51B281344026ABCE5824E81755308E363002E1B8A2F64D56A26F91A507C85152054B86DE81F0586FDC9ACE3E425F1F0C2E95F160E05C5CC26A3F5E1C4D8097C77349C7AE197E75BB380C757E7B7D3E81BFBFE27D917010D75D73E1FB9287C25926E10D3B6AA452EB0610F79FC1B57FF3B5C3D0AFB09B1A3F12FC3D5E3FF3F575F109D7D8AA9195DD29191F1EE5327C5673337331F10E8D7F124F9F5ACAD794C2348D7F82B9686E8E9E1598BFF48962E3B17F60BDEE26A7AD7389C805D03AC9A2393A73C8B5AD785D9B199D367D98F089AFC4DA1AEA5F966C1A166065824CDFA23D9CD1B8D4544F26EFA48DF49BE57EDD31EA889692ABAA0D25DA2FF3A3ACD3C2766084E70AAEC78A69F98DD316F70E277E3FA73C29B298A779E7F34D28F61F2B540D1157A800D07C1B1038879768CFA04541CC4CA7D20A0EC84C72D723EEDE5E0872995740F507F01508A2108860F0000',1798511046047);
CREATE TABLE turns (
	name TEXT NOT NULL, 
	node_id TEXT NOT NULL, 
	note TEXT DEFAULT '' NOT NULL, 
	PRIMARY KEY (name), 
	FOREIGN KEY(node_id) REFERENCES nodes (id) ON DELETE CASCADE
);
CREATE TABLE usage (
	workspace_id TEXT NOT NULL, 
	month TEXT NOT NULL, 
	verified_calls BIGINT NOT NULL, 
	rendered_runs BIGINT NOT NULL, 
	passthrough_micros BIGINT NOT NULL, 
	PRIMARY KEY (workspace_id, month), 
	FOREIGN KEY(workspace_id) REFERENCES workspaces (id)
);
INSERT INTO "usage" VALUES('ws_0663bc7b663e022727612c24','2026-12',3,0,0);
CREATE TABLE vault_audit (
	id TEXT NOT NULL, 
	workspace_id TEXT NOT NULL, 
	at BIGINT NOT NULL, 
	login_id TEXT NOT NULL, 
	action TEXT NOT NULL, 
	origin TEXT NOT NULL, 
	fields JSON NOT NULL, 
	actor TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(workspace_id) REFERENCES workspaces (id)
);
INSERT INTO "vault_audit" VALUES('use_0663bc7b6786c86f8c4f63eb','ws_0663bc7b663e022727612c24',1798511035647,'login_0663bc7b677d70db699f21b9','saved','http://127.0.7.2:8002','["password","username"]','key_0663bc7b6694e2f5c9bb1806');
INSERT INTO "vault_audit" VALUES('use_0663bc7b7dab0b22ed90978e','ws_0663bc7b663e022727612c24',1798511037098,'login_0663bc7b677d70db699f21b9','filled','http://127.0.7.2:8002','["username"]','session_0663bc7b7497ed75c7ec39d7_95637647');
INSERT INTO "vault_audit" VALUES('use_0663bc7b7dfbb5674bbc1bba','ws_0663bc7b663e022727612c24',1798511037119,'login_0663bc7b677d70db699f21b9','filled','http://127.0.7.2:8002','["password"]','session_0663bc7b7497ed75c7ec39d7_95637647');
INSERT INTO "vault_audit" VALUES('use_0663bc7b9a6f69c9e1a0cece','ws_0663bc7b663e022727612c24',1798511038984,'login_0663bc7b677d70db699f21b9','session_kept','http://127.0.7.2:8002','[]','session_0663bc7b7497ed75c7ec39d7_95637647');
INSERT INTO "vault_audit" VALUES('use_0663bc7bdc272e8c8cdf2efe','ws_0663bc7b663e022727612c24',1798511043290,'login_0663bc7b677d70db699f21b9','sent','http://127.0.7.2:8002','["password","username"]','proving');
INSERT INTO "vault_audit" VALUES('use_0663bc7bdc7e64677e50b9e0','ws_0663bc7b663e022727612c24',1798511043313,'login_0663bc7b677d70db699f21b9','signed_in','http://127.0.7.2:8002','[]','proving');
INSERT INTO "vault_audit" VALUES('use_0663bc7bdce0c77a15dc077c','ws_0663bc7b663e022727612c24',1798511043338,'login_0663bc7b677d70db699f21b9','session_used','http://127.0.7.2:8002','[]','proving');
INSERT INTO "vault_audit" VALUES('use_0663bc7be773227abcf02e56','ws_0663bc7b663e022727612c24',1798511044031,'login_0663bc7b677d70db699f21b9','session_used','http://127.0.7.2:8002','[]','session_0663bc7be6fbb1cd9a7693cf_95637647');
INSERT INTO "vault_audit" VALUES('use_0663bc7c056fc3279c99c9ee','ws_0663bc7b663e022727612c24',1798511045996,'login_0663bc7b677d70db699f21b9','session_kept','http://127.0.7.2:8002','[]','session_0663bc7be6fbb1cd9a7693cf_95637647');
INSERT INTO "vault_audit" VALUES('use_0663bc7c069be06201877c15','ws_0663bc7b663e022727612c24',1798511046073,'login_0663bc7b677d70db699f21b9','session_used','http://127.0.7.2:8002','[]','proving');
INSERT INTO "vault_audit" VALUES('use_0663bc7c07be0d70ca6a1ca5','ws_0663bc7b663e022727612c24',1798511046147,'login_0663bc7b677d70db699f21b9','session_used','http://127.0.7.2:8002','[]','run_0663bc7c079e1a3f4e1dc940');
CREATE TABLE workspaces (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	created_at BIGINT NOT NULL, quota BIGINT, 
	PRIMARY KEY (id), 
	UNIQUE (name)
);
INSERT INTO "workspaces" VALUES('public','(public)',0,NULL);
INSERT INTO "workspaces" VALUES('ws_0663bc7b663e022727612c24','default',1798511035563,500);
INSERT INTO "workspaces" VALUES('ws_0663bc7c6879d03a7373a0b6','interrupted',1798511052487,NULL);
CREATE UNIQUE INDEX revisions_by_capability ON revisions (workspace_id, capability_id, number);
CREATE UNIQUE INDEX capabilities_by_tool ON capabilities (workspace_id, tool_name);
CREATE INDEX capabilities_by_signature ON capabilities (workspace_id, signature);
CREATE INDEX runs_by_workspace ON runs (workspace_id, id);
CREATE INDEX runs_by_capability ON runs (workspace_id, capability_id, id);
CREATE INDEX logins_by_origin ON logins (workspace_id, origin);
CREATE INDEX vault_audit_by_workspace ON vault_audit (workspace_id, id);
CREATE INDEX runs_by_change ON runs (updated_at);
CREATE INDEX capabilities_by_site ON capabilities (workspace_id, site);
CREATE INDEX tickets_by_age ON tickets (kind, expires_at);
CREATE INDEX runs_by_status ON runs (status, id);
CREATE UNIQUE INDEX runs_by_claim ON runs (claim) WHERE claim IS NOT NULL;
CREATE UNIQUE INDEX runs_by_idempotency_key ON runs (workspace_id, idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE INDEX jobs_by_age ON jobs (workspace_id, started_at);
CREATE INDEX jobs_by_status ON jobs (status);
COMMIT;
