BEGIN TRANSACTION;
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL);
INSERT INTO "application_versions" VALUES('1efad76f-57e7-47ca-8622-f02683c153f0','1',1798511046000,1798511046000,'unbrowse');
CREATE TABLE dbos_migrations (version INTEGER NOT NULL PRIMARY KEY);
INSERT INTO "dbos_migrations" VALUES(142);
CREATE TABLE "durable_object_state" (
    "application_name" TEXT NOT NULL,
    "object_name" TEXT NOT NULL,
    "object_id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "serialization" TEXT,
    "updated_at" INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY ("application_name", "object_name", "object_id", "key")
);
CREATE TABLE "external_objects" (
    "object_key" TEXT NOT NULL,
    "store_id" TEXT NOT NULL,
    "workflow_uuid" TEXT NOT NULL,
    "created_at" INTEGER NOT NULL,
    PRIMARY KEY ("store_id", "object_key")
);
CREATE TABLE notifications (
    message_uuid TEXT NOT NULL DEFAULT (hex(randomblob(16))) PRIMARY KEY,
    destination_uuid TEXT NOT NULL,
    topic TEXT,
    message TEXT NOT NULL,
    created_at_epoch_ms INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000), "serialization" TEXT DEFAULT NULL, "consumed" BOOLEAN NOT NULL DEFAULT FALSE, consumed_by_function_id INTEGER,
    FOREIGN KEY (destination_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE "operation_outputs" (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    function_name TEXT NOT NULL DEFAULT '',
    output TEXT,
    error TEXT,
    child_workflow_id TEXT,
    started_at_epoch_ms INTEGER,
    completed_at_epoch_ms INTEGER,
    serialization TEXT,
    application_name TEXT DEFAULT NULL,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY (workflow_uuid, function_id)
);
CREATE TABLE queues (
    queue_id TEXT PRIMARY KEY DEFAULT (hex(randomblob(16))),
    name TEXT NOT NULL UNIQUE,
    concurrency INTEGER,
    worker_concurrency INTEGER,
    rate_limit_max INTEGER,
    rate_limit_period_sec REAL,
    priority_enabled BOOLEAN NOT NULL DEFAULT FALSE,
    partition_queue BOOLEAN NOT NULL DEFAULT FALSE,
    polling_interval_sec REAL NOT NULL DEFAULT 1.0,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL, "partition_concurrency" INTEGER DEFAULT NULL, "partition_worker_concurrency" INTEGER DEFAULT NULL, "partition_rate_limit_max" INTEGER DEFAULT NULL, "partition_rate_limit_period_sec" REAL DEFAULT NULL);
INSERT INTO "queues" VALUES('7D9203AF882F7444C5F908AC5A7945FB','jobs',NULL,4,NULL,NULL,1,0,1.0,1798511046000,1798511046427,'unbrowse',NULL,NULL,NULL,NULL);
CREATE TABLE streams (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    "offset" INTEGER NOT NULL, function_id INTEGER NOT NULL DEFAULT 0, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key, "offset"),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events_history (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, function_id, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid)
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_input (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    inputs TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_input" VALUES('run_0663bc7c083fae6fe419f1b5.034c0766','{"namedArgs":{},"positionalArgs":["run_0663bc7c083fae6fe419f1b5"]}',1798511046000);
INSERT INTO "workflow_input" VALUES('run_0663bc7c0d139081139ba320.f079720a','{"namedArgs":{},"positionalArgs":["run_0663bc7c0d139081139ba320"]}',1798511046000);
INSERT INTO "workflow_input" VALUES('run_0663bc7c0ef282c4a1543cb8.c7d2c4a3','{"namedArgs":{},"positionalArgs":["run_0663bc7c0ef282c4a1543cb8"]}',1798511046000);
INSERT INTO "workflow_input" VALUES('run_0663bc7c0fff98e7e8540ba7.77fc8ea9','{"namedArgs":{},"positionalArgs":["run_0663bc7c0fff98e7e8540ba7"]}',1798511046000);
INSERT INTO "workflow_input" VALUES('run_0663bc7c106f9a79371e785d.34d6b525','{"namedArgs":{},"positionalArgs":["run_0663bc7c106f9a79371e785d"]}',1798511046000);
INSERT INTO "workflow_input" VALUES('73fad4c881698bf2c558eef48c037d07.0.95637647','{"namedArgs":{},"positionalArgs":["73fad4c881698bf2c558eef48c037d07"]}',1798511049000);
INSERT INTO "workflow_input" VALUES('run_0663bc7c408541ffc0868322.4676adc7','{"namedArgs":{},"positionalArgs":["run_0663bc7c408541ffc0868322"]}',1798511049000);
INSERT INTO "workflow_input" VALUES('run_0663bc7c408541ffc0868322.01735808','{"namedArgs":{},"positionalArgs":["run_0663bc7c408541ffc0868322"]}',1798511050000);
INSERT INTO "workflow_input" VALUES('6c8fd52cea32b27acafa7b671b00700a.0.95637647','{"namedArgs":{},"positionalArgs":["6c8fd52cea32b27acafa7b671b00700a"]}',1798511052000);
INSERT INTO "workflow_input" VALUES('run_0663bc7c6d928ea752dee4b1.ee7e8df8','{"namedArgs":{},"positionalArgs":["run_0663bc7c6d928ea752dee4b1"]}',1798511052000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_output" VALUES('run_0663bc7c083fae6fe419f1b5.034c0766','null',NULL,1798511046000);
INSERT INTO "workflow_output" VALUES('run_0663bc7c0d139081139ba320.f079720a','null',NULL,1798511046000);
INSERT INTO "workflow_output" VALUES('run_0663bc7c0ef282c4a1543cb8.c7d2c4a3','null',NULL,1798511046000);
INSERT INTO "workflow_output" VALUES('run_0663bc7c0fff98e7e8540ba7.77fc8ea9','null',NULL,1798511046000);
INSERT INTO "workflow_output" VALUES('run_0663bc7c106f9a79371e785d.34d6b525','null',NULL,1798511048000);
INSERT INTO "workflow_output" VALUES('run_0663bc7c408541ffc0868322.4676adc7','null',NULL,1798511049000);
INSERT INTO "workflow_output" VALUES('run_0663bc7c408541ffc0868322.01735808','null',NULL,1798511050000);
INSERT INTO "workflow_output" VALUES('73fad4c881698bf2c558eef48c037d07.0.95637647','null',NULL,1798511052000);
CREATE TABLE workflow_schedules (
    schedule_id TEXT PRIMARY KEY,
    schedule_name TEXT NOT NULL UNIQUE,
    workflow_name TEXT NOT NULL,
    workflow_class_name TEXT,
    schedule TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'ACTIVE',
    context TEXT NOT NULL
, "last_fired_at" TEXT DEFAULT NULL, "automatic_backfill" BOOLEAN NOT NULL DEFAULT FALSE, "cron_timezone" TEXT DEFAULT NULL, "queue_name" TEXT DEFAULT NULL, "application_name" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL, "queue_partition_key" TEXT DEFAULT NULL);
CREATE TABLE workflow_status (
    workflow_uuid TEXT PRIMARY KEY,
    status TEXT,
    name TEXT,
    authenticated_user TEXT,
    assumed_role TEXT,
    authenticated_roles TEXT,
    request TEXT,
    output TEXT,
    error TEXT,
    executor_id TEXT,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    application_version TEXT,
    application_id TEXT,
    class_name TEXT DEFAULT NULL,
    config_name TEXT DEFAULT NULL,
    recovery_attempts INTEGER DEFAULT 0,
    queue_name TEXT,
    workflow_timeout_ms INTEGER,
    workflow_deadline_epoch_ms INTEGER,
    inputs TEXT,
    started_at_epoch_ms INTEGER,
    deduplication_id TEXT,
    priority INTEGER NOT NULL DEFAULT 0
, queue_partition_key TEXT, forked_from TEXT, "owner_xid" TEXT DEFAULT NULL, "parent_workflow_id" TEXT DEFAULT NULL, "serialization" TEXT DEFAULT NULL, "delay_until_epoch_ms" BIGINT DEFAULT NULL, "was_forked_from" BOOLEAN NOT NULL DEFAULT FALSE, "rate_limited" BOOLEAN NOT NULL DEFAULT FALSE, "completed_at" BIGINT, "attributes" TEXT, "schedule_name" TEXT, "debounce_deadline_epoch_ms" BIGINT DEFAULT NULL, "is_debounced" BOOLEAN NOT NULL DEFAULT FALSE, "application_name" TEXT DEFAULT NULL, "creator_xid" TEXT DEFAULT NULL, "suspend_key" TEXT DEFAULT NULL, "archive_pending" BOOLEAN DEFAULT NULL, "result_waiter_ids" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL);
INSERT INTO "workflow_status" VALUES('run_0663bc7c083fae6fe419f1b5.034c0766','SUCCESS','advance_run',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798511046000,1798511046000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798511046000,'null',NULL,NULL,0,'unbrowse','8c333ad0-5298-4745-9192-d7e305a78da3',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('run_0663bc7c0d139081139ba320.f079720a','SUCCESS','advance_run',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798511046000,1798511046000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798511046000,'null',NULL,NULL,0,'unbrowse','e95e9ed9-d55d-4729-b85e-15e75cbfd38b',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('run_0663bc7c0ef282c4a1543cb8.c7d2c4a3','SUCCESS','advance_run',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798511046000,1798511046000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798511046000,'null',NULL,NULL,0,'unbrowse','2c729094-c953-40c1-987b-e3b2e6dd354a',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('run_0663bc7c0fff98e7e8540ba7.77fc8ea9','SUCCESS','advance_run',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798511046000,1798511046000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798511046000,'null',NULL,NULL,0,'unbrowse','f9cd49c5-8f03-4068-8e26-88e6aa3e562d',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('run_0663bc7c106f9a79371e785d.34d6b525','SUCCESS','advance_run',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798511046000,1798511048000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798511048000,'null',NULL,NULL,0,'unbrowse','15967733-328b-478c-9223-503e4796d443',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('73fad4c881698bf2c558eef48c037d07.0.95637647','SUCCESS','advance_job',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798511049000,1798511052000,'1','',NULL,NULL,1,'jobs',NULL,NULL,NULL,1798511049000,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798511052000,'null',NULL,NULL,0,'unbrowse','625ed30c-b9aa-467d-af8e-bed4b1744655',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('run_0663bc7c408541ffc0868322.4676adc7','SUCCESS','advance_run',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798511049000,1798511049000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798511049000,'null',NULL,NULL,0,'unbrowse','fd0a3369-1de3-4203-aad7-40508903527a',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('run_0663bc7c408541ffc0868322.01735808','SUCCESS','advance_run',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798511050000,1798511050000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798511050000,'null',NULL,NULL,0,'unbrowse','725981ff-a67d-4606-99e3-1e91bc0156f7',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('6c8fd52cea32b27acafa7b671b00700a.0.95637647','PENDING','advance_job',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798511052000,1798511052000,'1','',NULL,NULL,1,'jobs',NULL,NULL,NULL,1798511052000,NULL,0,NULL,NULL,'a3ddb733-892d-4474-8132-b7df7e411569',NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'unbrowse','bf625ed0-e8d0-41f8-b346-0790952e2298',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('run_0663bc7c6d928ea752dee4b1.ee7e8df8','PENDING','advance_run',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798511052000,1798511052000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,'2d8db22e-90ff-48a7-865e-b5917bbde636',NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'unbrowse','2d8db22e-90ff-48a7-865e-b5917bbde636',NULL,NULL,NULL,NULL,NULL);
CREATE INDEX workflow_status_created_at_index ON workflow_status (created_at);
CREATE INDEX idx_workflow_topic ON notifications (destination_uuid, topic);
CREATE INDEX "idx_workflow_status_delayed" ON "workflow_status" ("delay_until_epoch_ms") WHERE status = 'DELAYED';
CREATE INDEX "idx_workflow_status_forked_from" ON "workflow_status" ("forked_from") WHERE "forked_from" IS NOT NULL;
CREATE INDEX "idx_workflow_status_parent_workflow_id" ON "workflow_status" ("parent_workflow_id") WHERE "parent_workflow_id" IS NOT NULL;
CREATE UNIQUE INDEX "uq_workflow_status_dedup_id" ON "workflow_status" ("queue_name", "deduplication_id") WHERE "deduplication_id" IS NOT NULL;
CREATE INDEX "idx_workflow_status_pending" ON "workflow_status" ("created_at") WHERE "status" = 'PENDING';
CREATE INDEX "idx_workflow_status_failed" ON "workflow_status" ("status", "created_at") WHERE "status" IN ('ERROR', 'CANCELLED', 'MAX_RECOVERY_ATTEMPTS_EXCEEDED');
CREATE INDEX "idx_workflow_status_rate_limited" ON "workflow_status" ("queue_name", "started_at_epoch_ms") WHERE "rate_limited" = TRUE;
CREATE INDEX "idx_workflow_status_completed_at" ON "workflow_status" ("completed_at") WHERE "completed_at" IS NOT NULL;
CREATE INDEX "idx_workflow_status_started_at" ON "workflow_status" ("started_at_epoch_ms") WHERE "started_at_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_workflow_status_schedule_name" ON "workflow_status" ("schedule_name") WHERE "schedule_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_owner_version"
    ON application_versions ("application_name", "version_name")
    WHERE "application_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_unclaimed_version"
    ON application_versions ("version_name")
    WHERE "application_name" IS NULL;
CREATE INDEX idx_workflow_input_retention
    ON workflow_input (retention_timestamp);
CREATE INDEX idx_workflow_output_retention
    ON workflow_output (retention_timestamp);
CREATE INDEX idx_operation_outputs_retention
    ON operation_outputs (retention_timestamp);
CREATE INDEX "idx_workflow_status_in_flight_v2" ON "workflow_status" ("queue_name", "status", "priority", "created_at", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING');
CREATE INDEX "idx_workflow_status_partition_dequeue_v3" ON "workflow_status" ("queue_name", "status", "queue_partition_key", "priority", "created_at", "workflow_uuid", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING') AND "queue_partition_key" IS NOT NULL;
CREATE INDEX "idx_operation_outputs_completed_at_function_name_v2" ON "operation_outputs" ("completed_at_epoch_ms", "function_name", "application_name");
CREATE INDEX "idx_application_versions_timestamp" ON "application_versions" ("version_timestamp" DESC);
CREATE INDEX "idx_application_versions_owner_timestamp" ON "application_versions" ("application_name", "version_timestamp" DESC);
CREATE INDEX "idx_workflow_status_suspended" ON "workflow_status" ("delay_until_epoch_ms") WHERE "status" = 'SUSPENDED';
CREATE INDEX "idx_workflow_status_deadline_v2" ON "workflow_status" ("workflow_deadline_epoch_ms") WHERE "status" IN ('ENQUEUED', 'PENDING', 'DELAYED', 'SUSPENDED') AND "workflow_deadline_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_external_objects_store_created_at" ON "external_objects" ("store_id", "created_at");
CREATE INDEX "idx_workflow_status_archive_pending" ON "workflow_status" ("application_name", "completed_at", "workflow_uuid") WHERE "archive_pending" IS TRUE;
CREATE INDEX "idx_workflow_status_object" ON "workflow_status" ("object_name", "created_at", "application_name") WHERE "object_name" IS NOT NULL;
CREATE INDEX "idx_workflow_status_object_id" ON "workflow_status" ("object_id", "created_at", "application_name") WHERE "object_id" IS NOT NULL;
COMMIT;
