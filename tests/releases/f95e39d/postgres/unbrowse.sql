SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
CREATE SCHEMA dbos;
CREATE FUNCTION dbos.enqueue_workflow(workflow_name text, queue_name text, positional_args json[] DEFAULT ARRAY[]::json[], named_args json DEFAULT '{}'::json, class_name text DEFAULT NULL::text, config_name text DEFAULT NULL::text, workflow_id text DEFAULT NULL::text, app_version text DEFAULT NULL::text, timeout_ms bigint DEFAULT NULL::bigint, deadline_epoch_ms bigint DEFAULT NULL::bigint, deduplication_id text DEFAULT NULL::text, priority integer DEFAULT NULL::integer, queue_partition_key text DEFAULT NULL::text, authenticated_user text DEFAULT NULL::text, authenticated_roles text DEFAULT NULL::text, delay_until_epoch_ms bigint DEFAULT NULL::bigint, application_name text DEFAULT NULL::text, object_name text DEFAULT NULL::text, object_id text DEFAULT NULL::text) RETURNS text
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    v_workflow_id TEXT;
    v_serialized_inputs TEXT;
    v_owner_xid TEXT;
    v_recovery_attempts INT4 := 0;
    v_priority INT4;
    v_status TEXT;
BEGIN
    -- Validate required parameters
    IF workflow_name IS NULL OR workflow_name = '' THEN
        RAISE EXCEPTION 'Workflow name cannot be null or empty';
    END IF;
    IF queue_name IS NULL OR queue_name = '' THEN
        RAISE EXCEPTION 'Queue name cannot be null or empty';
    END IF;
    IF named_args IS NOT NULL AND jsonb_typeof(named_args::jsonb) != 'object' THEN
        RAISE EXCEPTION 'Named args must be a JSON object';
    END IF;
    IF workflow_id IS NOT NULL AND workflow_id = '' THEN
        RAISE EXCEPTION 'Workflow ID cannot be an empty string if provided.';
    END IF;
    IF delay_until_epoch_ms IS NOT NULL AND delay_until_epoch_ms < 0 THEN
        RAISE EXCEPTION 'delay_until_epoch_ms must be >= 0';
    END IF;
    IF (object_name IS NULL) != (object_id IS NULL) THEN
        RAISE EXCEPTION 'object_name and object_id must be given together';
    END IF;
    IF object_name = '' OR object_id = '' THEN
        RAISE EXCEPTION 'object_name and object_id cannot be empty strings';
    END IF;
    IF object_name IS NOT NULL AND (class_name IS NOT NULL OR config_name IS NOT NULL) THEN
        RAISE EXCEPTION 'object_name and object_id cannot be combined with class_name or config_name';
    END IF;
    v_workflow_id := COALESCE(workflow_id, gen_random_uuid()::TEXT);
    v_owner_xid := gen_random_uuid()::TEXT;
    v_priority := COALESCE(priority, 0);
    v_serialized_inputs := json_build_object(
        'positionalArgs', positional_args,
        'namedArgs', named_args
    )::TEXT;
    v_status := CASE WHEN delay_until_epoch_ms IS NULL THEN 'ENQUEUED' ELSE 'DELAYED' END;
    INSERT INTO "dbos".workflow_status (
        workflow_uuid, status,
        name, class_name, config_name,
        queue_name, deduplication_id, priority, queue_partition_key,
        application_version,
        recovery_attempts,
        workflow_timeout_ms, workflow_deadline_epoch_ms,
        parent_workflow_id, owner_xid, serialization,
        authenticated_user, authenticated_roles,
        delay_until_epoch_ms, application_name,
        object_name, object_id
    ) VALUES (
        v_workflow_id, v_status,
        workflow_name, class_name, config_name,
        queue_name, deduplication_id, v_priority, queue_partition_key,
        app_version,
        v_recovery_attempts,
        timeout_ms, deadline_epoch_ms,
        NULL, v_owner_xid, 'portable_json',
        authenticated_user, authenticated_roles,
        delay_until_epoch_ms, application_name,
        object_name, object_id
    )
    ON CONFLICT (workflow_uuid)
    DO UPDATE SET
        updated_at = EXCLUDED.updated_at;
    INSERT INTO "dbos".workflow_input (
        workflow_uuid, inputs
    ) VALUES (
        v_workflow_id, v_serialized_inputs
    )
    ON CONFLICT (workflow_uuid) DO NOTHING;
    RETURN v_workflow_id;
EXCEPTION
    WHEN unique_violation THEN
        RAISE EXCEPTION 'DBOS queue duplicated'
            USING DETAIL = format('Workflow %s with queue %s and deduplication ID %s already exists', v_workflow_id, queue_name, deduplication_id),
                ERRCODE = 'unique_violation';
END;
$$;
CREATE FUNCTION dbos.send_message(destination_id text, message json, topic text DEFAULT NULL::text, message_id text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    v_topic TEXT := COALESCE(topic, '__null__topic__');
    v_message_id TEXT := COALESCE(message_id, gen_random_uuid()::TEXT);
BEGIN
    INSERT INTO "dbos".notifications (
        destination_uuid, topic, message, message_uuid, serialization
    ) VALUES (
        destination_id, v_topic, message, v_message_id, 'portable_json'
    )
    ON CONFLICT (message_uuid) DO NOTHING;
    UPDATE "dbos".workflow_status
    -- Status is tested in SET, not WHERE, so the planner cannot scan idx_workflow_status_suspended.
    SET delay_until_epoch_ms = CASE WHEN status = 'SUSPENDED' THEN 0 ELSE delay_until_epoch_ms END
    WHERE workflow_uuid = destination_id
        AND suspend_key = v_topic;
EXCEPTION
    WHEN foreign_key_violation THEN
        RAISE EXCEPTION 'DBOS non-existent workflow'
            USING DETAIL = format('Destination workflow %s does not exist', destination_id),
                ERRCODE = 'foreign_key_violation';
END;
$$;
CREATE TABLE dbos.application_versions (
    version_id text NOT NULL,
    version_name text NOT NULL,
    version_timestamp bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL,
    created_at bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL,
    application_name text
);
CREATE TABLE dbos.dbos_migrations (
    version bigint NOT NULL
);
CREATE TABLE dbos.durable_object_state (
    application_name text NOT NULL,
    object_name text NOT NULL,
    object_id text NOT NULL,
    key text NOT NULL,
    value text NOT NULL,
    serialization text,
    updated_at bigint DEFAULT ((EXTRACT(epoch FROM clock_timestamp()) * 1000.0))::bigint NOT NULL
);
CREATE TABLE dbos.event_dispatch_kv (
    service_name text NOT NULL,
    workflow_fn_name text NOT NULL,
    key text NOT NULL,
    value text,
    update_seq numeric(38,0),
    update_time numeric(38,15)
);
CREATE TABLE dbos.external_objects (
    object_key text NOT NULL,
    store_id text NOT NULL,
    workflow_uuid text NOT NULL,
    created_at bigint NOT NULL
);
CREATE TABLE dbos.notifications (
    message_uuid text DEFAULT gen_random_uuid() NOT NULL,
    destination_uuid text NOT NULL,
    topic text,
    message text NOT NULL,
    created_at_epoch_ms bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL,
    serialization text,
    consumed boolean DEFAULT false NOT NULL,
    consumed_by_function_id integer
);
CREATE TABLE dbos.operation_outputs (
    workflow_uuid text NOT NULL,
    function_id integer NOT NULL,
    function_name text DEFAULT ''::text NOT NULL,
    output text,
    error text,
    child_workflow_id text,
    started_at_epoch_ms bigint,
    completed_at_epoch_ms bigint,
    serialization text,
    application_name text,
    retention_timestamp bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL
);
CREATE TABLE dbos.queues (
    queue_id text DEFAULT (gen_random_uuid())::text NOT NULL,
    name text NOT NULL,
    concurrency integer,
    worker_concurrency integer,
    rate_limit_max integer,
    rate_limit_period_sec double precision,
    priority_enabled boolean DEFAULT false NOT NULL,
    partition_queue boolean DEFAULT false NOT NULL,
    polling_interval_sec double precision DEFAULT 1.0 NOT NULL,
    created_at bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL,
    updated_at bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL,
    application_name text,
    partition_concurrency integer,
    partition_worker_concurrency integer,
    partition_rate_limit_max integer,
    partition_rate_limit_period_sec double precision
);
CREATE TABLE dbos.streams (
    workflow_uuid text NOT NULL,
    key text NOT NULL,
    value text NOT NULL,
    "offset" integer NOT NULL,
    function_id integer DEFAULT 0 NOT NULL,
    serialization text
);
CREATE TABLE dbos.workflow_events (
    workflow_uuid text NOT NULL,
    key text NOT NULL,
    value text NOT NULL,
    serialization text
);
CREATE TABLE dbos.workflow_events_history (
    workflow_uuid text NOT NULL,
    function_id integer NOT NULL,
    key text NOT NULL,
    value text NOT NULL,
    serialization text
);
CREATE TABLE dbos.workflow_input (
    workflow_uuid text NOT NULL,
    inputs text,
    retention_timestamp bigint DEFAULT ((EXTRACT(epoch FROM clock_timestamp()) * 1000.0))::bigint NOT NULL
);
CREATE TABLE dbos.workflow_output (
    workflow_uuid text NOT NULL,
    output text,
    error text,
    retention_timestamp bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL
);
CREATE TABLE dbos.workflow_schedules (
    schedule_id text NOT NULL,
    schedule_name text NOT NULL,
    workflow_name text NOT NULL,
    workflow_class_name text,
    schedule text NOT NULL,
    status text DEFAULT 'ACTIVE'::text NOT NULL,
    context text NOT NULL,
    last_fired_at text,
    automatic_backfill boolean DEFAULT false NOT NULL,
    cron_timezone text,
    queue_name text,
    application_name text,
    object_name text,
    object_id text,
    queue_partition_key text
);
CREATE TABLE dbos.workflow_status (
    workflow_uuid text NOT NULL,
    status text,
    name text,
    authenticated_user text,
    assumed_role text,
    authenticated_roles text,
    request text,
    output text,
    error text,
    executor_id text,
    created_at bigint DEFAULT ((EXTRACT(epoch FROM clock_timestamp()) * 1000.0))::bigint NOT NULL,
    updated_at bigint DEFAULT ((EXTRACT(epoch FROM clock_timestamp()) * 1000.0))::bigint NOT NULL,
    application_version text,
    application_id text,
    class_name character varying(255) DEFAULT NULL::character varying,
    config_name character varying(255) DEFAULT NULL::character varying,
    recovery_attempts bigint DEFAULT 0,
    queue_name text,
    workflow_timeout_ms bigint,
    workflow_deadline_epoch_ms bigint,
    inputs text,
    started_at_epoch_ms bigint,
    deduplication_id text,
    priority integer DEFAULT 0 NOT NULL,
    queue_partition_key text,
    forked_from text,
    owner_xid text,
    parent_workflow_id text,
    serialization text,
    delay_until_epoch_ms bigint,
    was_forked_from boolean DEFAULT false NOT NULL,
    rate_limited boolean DEFAULT false NOT NULL,
    completed_at bigint,
    attributes jsonb,
    schedule_name text,
    debounce_deadline_epoch_ms bigint,
    is_debounced boolean DEFAULT false NOT NULL,
    application_name text,
    creator_xid text,
    suspend_key text,
    archive_pending boolean,
    result_waiter_ids text[],
    object_name text,
    object_id text
);
CREATE TABLE public.adoptions (
    workspace_id text NOT NULL,
    capability_id text NOT NULL,
    created_at bigint NOT NULL
);
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.allowed_hosts (
    rule text NOT NULL
);
CREATE TABLE public.api_keys (
    id text NOT NULL,
    workspace_id text NOT NULL,
    name text NOT NULL,
    digest text NOT NULL,
    hint text NOT NULL,
    created_at bigint NOT NULL,
    revoked_at bigint,
    policy text DEFAULT 'ask'::text NOT NULL,
    site text,
    client_id text,
    parent_id text
);
CREATE TABLE public.capabilities (
    workspace_id text NOT NULL,
    id text NOT NULL,
    tool_name text NOT NULL,
    signature text NOT NULL,
    lifecycle text NOT NULL,
    revision_id text NOT NULL,
    created_at bigint NOT NULL,
    quarantine text,
    site text DEFAULT ''::text NOT NULL,
    published_as text,
    seen_schema json
);
CREATE TABLE public.changes (
    seq bigint NOT NULL,
    topic text NOT NULL,
    subject text NOT NULL
);
CREATE TABLE public.discoveries (
    principal_id text NOT NULL,
    capability_ids json NOT NULL
);
CREATE TABLE public.embeddings (
    revision_id text NOT NULL,
    model text NOT NULL,
    vector bytea NOT NULL
);
CREATE TABLE public.files (
    id text NOT NULL,
    workspace_id text NOT NULL,
    name text NOT NULL,
    media_type text NOT NULL,
    used_at bigint NOT NULL,
    content bytea NOT NULL,
    site text
);
CREATE TABLE public.grants (
    id text NOT NULL,
    key_id text NOT NULL,
    revision_id text NOT NULL,
    created_at bigint NOT NULL,
    expires_at bigint
);
CREATE TABLE public.indexings (
    id text NOT NULL,
    workspace_id text NOT NULL,
    url text NOT NULL,
    status text NOT NULL,
    report json NOT NULL,
    created_at bigint NOT NULL
);
CREATE TABLE public.job_log (
    job_id text NOT NULL,
    seq integer NOT NULL,
    kind text NOT NULL,
    at bigint NOT NULL,
    content json NOT NULL
);
CREATE TABLE public.jobs (
    id text NOT NULL,
    workspace_id text NOT NULL,
    principal_id text NOT NULL,
    status text NOT NULL,
    request json NOT NULL,
    progress json NOT NULL,
    summary text,
    started_at bigint NOT NULL,
    finished_at bigint,
    node_id text,
    epoch integer NOT NULL
);
CREATE TABLE public.kept_sessions (
    login_id text NOT NULL,
    origin text NOT NULL,
    workspace_id text NOT NULL,
    key_id text NOT NULL,
    wrapped_key bytea NOT NULL,
    ciphertext bytea NOT NULL,
    kept_at bigint NOT NULL,
    no_cure_until json DEFAULT '{}'::json NOT NULL
);
CREATE TABLE public.logins (
    id text NOT NULL,
    workspace_id text NOT NULL,
    origin text NOT NULL,
    other_origins json NOT NULL,
    label text NOT NULL,
    key_id text NOT NULL,
    wrapped_key bytea NOT NULL,
    ciphertext bytea NOT NULL,
    created_at bigint NOT NULL,
    rotated_at bigint,
    standing json DEFAULT '{}'::json NOT NULL
);
CREATE TABLE public.nodes (
    id text NOT NULL,
    url text NOT NULL,
    token text NOT NULL,
    seen_at bigint NOT NULL
);
CREATE TABLE public.paces (
    site text NOT NULL,
    next_free double precision NOT NULL
);
CREATE TABLE public.publications (
    capability_id text NOT NULL,
    publisher text,
    inputs json NOT NULL,
    checked_at bigint,
    failures integer NOT NULL
);
CREATE TABLE public.revisions (
    id text NOT NULL,
    workspace_id text NOT NULL,
    capability_id text NOT NULL,
    number integer NOT NULL,
    harness json NOT NULL,
    source text,
    notes json NOT NULL,
    trace_id text,
    created_at bigint NOT NULL,
    dropped json DEFAULT '[]'::json NOT NULL,
    tool_name text DEFAULT ''::text NOT NULL,
    was_signed_in boolean DEFAULT false NOT NULL
);
CREATE TABLE public.runs (
    id text NOT NULL,
    workspace_id text NOT NULL,
    principal_id text NOT NULL,
    status text NOT NULL,
    state_revision integer NOT NULL,
    capability_id text,
    harness_revision integer,
    idempotency_key text,
    request json NOT NULL,
    result json,
    error json,
    calls integer NOT NULL,
    duration_ms double precision,
    created_at bigint NOT NULL,
    requirements json DEFAULT '[]'::json NOT NULL,
    journal json DEFAULT '{}'::json NOT NULL,
    claim text,
    is_cancelled boolean DEFAULT false NOT NULL,
    updated_at bigint DEFAULT '0'::bigint NOT NULL,
    due_at bigint,
    node_id text,
    events json DEFAULT '[]'::json NOT NULL
);
CREATE TABLE public.sign_ins (
    workspace_id text NOT NULL,
    origin text NOT NULL,
    flow json NOT NULL,
    learned_at bigint NOT NULL
);
CREATE TABLE public.tickets (
    digest text NOT NULL,
    kind text NOT NULL,
    key_id text,
    content json NOT NULL,
    expires_at bigint NOT NULL,
    used_at bigint
);
CREATE TABLE public.traces (
    id text NOT NULL,
    workspace_id text NOT NULL,
    gzipped bytea NOT NULL,
    created_at bigint NOT NULL
);
CREATE TABLE public.turns (
    name text NOT NULL,
    node_id text NOT NULL,
    note text DEFAULT ''::text NOT NULL
);
CREATE TABLE public.usage (
    workspace_id text NOT NULL,
    month text NOT NULL,
    verified_calls bigint NOT NULL,
    rendered_runs bigint NOT NULL,
    passthrough_micros bigint NOT NULL
);
CREATE TABLE public.vault_audit (
    id text NOT NULL,
    workspace_id text NOT NULL,
    at bigint NOT NULL,
    login_id text NOT NULL,
    action text NOT NULL,
    origin text NOT NULL,
    fields json NOT NULL,
    actor text NOT NULL
);
CREATE TABLE public.workspaces (
    id text NOT NULL,
    name text NOT NULL,
    created_at bigint NOT NULL,
    quota bigint
);
INSERT INTO dbos.application_versions VALUES ('6634417e-bdcf-483c-a041-8c2046d8182f', '1', 1798511058820, 1798511058820, 'unbrowse');
INSERT INTO dbos.dbos_migrations VALUES (142);
INSERT INTO dbos.queues VALUES ('1d008fb7-a025-4493-b47f-be7d70b28c1a', 'jobs', NULL, 4, NULL, NULL, true, false, 1, 1798511058886, 1798511058884, 'unbrowse', NULL, NULL, NULL, NULL);
INSERT INTO dbos.queues VALUES ('9388770b-409e-4959-9d82-a8b12c7d19d4', 'runs', NULL, 256, NULL, NULL, true, false, 0.5, 1798511058934, 1798511058932, 'unbrowse', NULL, NULL, NULL, NULL);
INSERT INTO dbos.workflow_input VALUES ('sched-prune-2026-12-29T02:24:30+00:00', '{"args":["2026-12-29T02:24:30.000Z","prune"],"kwargs":{}}', 1798511070008);
INSERT INTO dbos.workflow_input VALUES ('44471a6ff194d8f5e5a5e8ab2e21c926.0.aa0bf711', '{"namedArgs":{},"positionalArgs":["44471a6ff194d8f5e5a5e8ab2e21c926"]}', 1798511071206);
INSERT INTO dbos.workflow_input VALUES ('run_0663bc7d915da3e0d2e14340.6a8408cc', '{"namedArgs":{},"positionalArgs":["run_0663bc7d915da3e0d2e14340"]}', 1798511071951);
INSERT INTO dbos.workflow_input VALUES ('run_0663bc7d915da3e0d2e14340.18e44d3e', '{"namedArgs":{},"positionalArgs":["run_0663bc7d915da3e0d2e14340"]}', 1798511072025);
INSERT INTO dbos.workflow_input VALUES ('ed99212f58a31e602481c1d06b0b1a11.0.aa0bf711', '{"namedArgs":{},"positionalArgs":["ed99212f58a31e602481c1d06b0b1a11"]}', 1798511073338);
INSERT INTO dbos.workflow_input VALUES ('run_0663bc7da765574bf31862b9.eeb0732a', '{"namedArgs":{},"positionalArgs":["run_0663bc7da765574bf31862b9"]}', 1798511073393);
INSERT INTO dbos.workflow_output VALUES ('sched-prune-2026-12-29T02:24:30+00:00', 'null', NULL, 1798511070946);
INSERT INTO dbos.workflow_output VALUES ('run_0663bc7d915da3e0d2e14340.6a8408cc', 'null', NULL, 1798511072007);
INSERT INTO dbos.workflow_output VALUES ('run_0663bc7d915da3e0d2e14340.18e44d3e', 'null', NULL, 1798511072079);
INSERT INTO dbos.workflow_output VALUES ('44471a6ff194d8f5e5a5e8ab2e21c926.0.aa0bf711', 'null', NULL, 1798511073135);
INSERT INTO dbos.workflow_schedules VALUES ('29712743-0b67-43aa-94e8-162636b544fc', 'prune', 'do_chore', NULL, '*/30 * * * * *', 'ACTIVE', '"prune"', '2026-12-29T02:24:30+00:00', false, NULL, NULL, 'unbrowse', NULL, NULL, NULL);
INSERT INTO dbos.workflow_schedules VALUES ('668faa9b-fd71-41dd-a1f5-f88770065db8', 'recheck', 'do_chore', NULL, '*/30 * * * * *', 'ACTIVE', '"recheck"', '2026-12-29T02:24:30+00:00', false, NULL, NULL, 'unbrowse', NULL, NULL, NULL);
INSERT INTO dbos.workflow_status VALUES ('sched-prune-2026-12-29T02:24:30+00:00', 'SUCCESS', 'do_chore', NULL, NULL, NULL, NULL, NULL, NULL, 'aa0bf711', 1798511070007, 1798511070946, '1', NULL, NULL, NULL, 1, '_dbos_internal_queue', NULL, NULL, NULL, 1798511070897, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, false, false, 1798511070946, 'null', 'prune', NULL, false, 'unbrowse', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO dbos.workflow_status VALUES ('run_0663bc7d915da3e0d2e14340.6a8408cc', 'SUCCESS', 'advance_run', NULL, NULL, NULL, NULL, NULL, NULL, 'aa0bf711', 1798511071951, 1798511072007, '1', '', NULL, NULL, 1, 'runs', NULL, NULL, NULL, 1798511071961, NULL, 0, NULL, NULL, NULL, NULL, 'portable_json', NULL, false, false, 1798511072007, 'null', NULL, NULL, false, 'unbrowse', 'cc0db01b-f1c1-43f8-8798-c2173a1af1be', NULL, NULL, NULL, NULL, NULL);
INSERT INTO dbos.workflow_status VALUES ('run_0663bc7d915da3e0d2e14340.18e44d3e', 'SUCCESS', 'advance_run', NULL, NULL, NULL, NULL, NULL, NULL, 'aa0bf711', 1798511072025, 1798511072079, '1', '', NULL, NULL, 1, 'runs', NULL, NULL, NULL, 1798511072031, NULL, 0, NULL, NULL, NULL, NULL, 'portable_json', NULL, false, false, 1798511072079, 'null', NULL, NULL, false, 'unbrowse', '8250f836-a8eb-4c15-a247-5d31da69b640', NULL, NULL, NULL, NULL, NULL);
INSERT INTO dbos.workflow_status VALUES ('44471a6ff194d8f5e5a5e8ab2e21c926.0.aa0bf711', 'SUCCESS', 'advance_job', NULL, NULL, NULL, NULL, NULL, NULL, 'aa0bf711', 1798511071205, 1798511073135, '1', '', NULL, NULL, 1, 'jobs', NULL, NULL, NULL, 1798511071213, NULL, 0, NULL, NULL, NULL, NULL, 'portable_json', NULL, false, false, 1798511073135, 'null', NULL, NULL, false, 'unbrowse', 'c3cea8db-6d5f-425b-8e2d-d553af8ccb23', NULL, NULL, NULL, NULL, NULL);
INSERT INTO dbos.workflow_status VALUES ('ed99212f58a31e602481c1d06b0b1a11.0.aa0bf711', 'PENDING', 'advance_job', NULL, NULL, NULL, NULL, NULL, NULL, 'aa0bf711', 1798511073337, 1798511073342, '1', '', NULL, NULL, 1, 'jobs', NULL, NULL, NULL, 1798511073342, NULL, 0, NULL, NULL, '29b6a0f2-d40a-476c-a73b-b63d44a05b06', NULL, 'portable_json', NULL, false, false, NULL, 'null', NULL, NULL, false, 'unbrowse', '5d6f754d-5215-497f-a147-d6ef4c68c8fb', NULL, NULL, NULL, NULL, NULL);
INSERT INTO dbos.workflow_status VALUES ('run_0663bc7da765574bf31862b9.eeb0732a', 'PENDING', 'advance_run', NULL, NULL, NULL, NULL, NULL, NULL, 'aa0bf711', 1798511073393, 1798511073399, '1', '', NULL, NULL, 1, 'runs', NULL, NULL, NULL, 1798511073399, NULL, 0, NULL, NULL, '03a0a220-e220-492c-b635-b48aaad0d426', NULL, 'portable_json', NULL, false, false, NULL, 'null', NULL, NULL, false, 'unbrowse', 'cf87e665-eef0-4b8f-a5ce-22769df01fa6', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.alembic_version VALUES ('0010');
INSERT INTO public.api_keys VALUES ('key_0663bc7ccd521116fdd6bae3', 'ws_0663bc7cb9e06cdcb4b2af15', 'first key', '53bf06bfab507b2ec199f0167fb29512e7f21871f1b1cd00316beda22577286d', 'ub_live_…cdef', 1798511059098, NULL, 'ask', NULL, NULL, NULL);
INSERT INTO public.api_keys VALUES ('key_0663bc7cce3bbf067ab17109', 'ws_0663bc7cb9e06cdcb4b2af15', '', '20d20c91cb85281c8dc0711c6c5e674eaac7418e9ea29dc98619e62cf5af14f5', 'ub_live_…04b4', 1798511059155, NULL, 'allow', NULL, NULL, NULL);
INSERT INTO public.api_keys VALUES ('key_0663bc7d81a867af5d33adf6', 'ws_0663bc7cb9e06cdcb4b2af15', '', 'c39ce4c4f14b9b0e8dc29cd953e34ea106133420dc718f3e03bf6cde0506fad1', 'ub_live_…fa2c', 1798511070914, NULL, 'deny', NULL, NULL, NULL);
INSERT INTO public.api_keys VALUES ('key_0663bc7d81d3ce3f4d5c924f', 'ws_0663bc7cb9e06cdcb4b2af15', '', '1554558f3d6eebd9cff5f7de1ced1bd555c5309d9f601c42adf4736d5d723b58', 'ub_live_…41a8', 1798511070925, 1798511070939, 'allow', NULL, NULL, NULL);
INSERT INTO public.api_keys VALUES ('key_0663bc7d82338c56ae9d3fab', 'ws_0663bc7cb9e06cdcb4b2af15', '', '363dd8f1c7f755ae55e9fbd9fc68a252e2138fb23b425ea9441149ad63022a99', 'ub_live_…f1ed', 1798511070950, NULL, 'ask', 'desk.test', NULL, NULL);
INSERT INTO public.api_keys VALUES ('key_0663bc7d851fd0082a1e1667', 'ws_0663bc7cb9e06cdcb4b2af15', 'Notes', '2d80d456f90fc56a35d7dc84e48fb584606040571121b2554db762686507c502', 'OAuth', 1798511071141, NULL, 'ask', NULL, '293347cc-8496-4061-8144-fedf4382eca8', 'key_0663bc7ccd521116fdd6bae3');
INSERT INTO public.api_keys VALUES ('key_0663bc7da4042b74ad0014a7', 'ws_0663bc7da4103e2d7fa9c3a4', '', '7b73ad53294763997d14e67b2434bab4c12fa16afdf9d9440d53d488fc02c346', 'ub_live_…d2a2', 1798511073166, NULL, 'allow', NULL, NULL, NULL);
INSERT INTO public.capabilities VALUES ('public', 'public.crossref.org.paper_by_doi', 'crossref_org__paper_by_doi', '546f0eadf811a99b90d836df0a811ed4128dda7101d005c287f39517cff94323', 'candidate', 'rev_0663bc7cb8ddf61a39656592', 1798511057759, NULL, 'crossref.org', NULL, NULL);
INSERT INTO public.capabilities VALUES ('public', 'public.crossref.org.search_papers', 'crossref_org__search_papers', '4fc3ef7aecf63382b7c0d80cebf0f2f7c23e7e7832d9b87a43a817a85bddfe24', 'candidate', 'rev_0663bc7cb905ec3bd2d0c2cf', 1798511057767, NULL, 'crossref.org', NULL, NULL);
INSERT INTO public.capabilities VALUES ('public', 'public.en.wikipedia.org.article_summary', 'en_wikipedia_org__article_summary', '0dcef9a2aa97259ab69dbed7500c30e31e85224bdf05041375c19f199eed9786', 'candidate', 'rev_0663bc7cb91cf1e2bb3a8c5f', 1798511057773, NULL, 'en.wikipedia.org', NULL, NULL);
INSERT INTO public.capabilities VALUES ('public', 'public.en.wikipedia.org.search_articles', 'en_wikipedia_org__search_articles', '592b1912482f4aefc3d5a9bb65afae7d2ade8418cd6be46ee9425b64a18464fc', 'candidate', 'rev_0663bc7cb93280eb80e3d344', 1798511057778, NULL, 'en.wikipedia.org', NULL, NULL);
INSERT INTO public.capabilities VALUES ('public', 'public.frankfurter.dev.convert_currency', 'frankfurter_dev__convert_currency', '8b31e0c996d0ad57b42741b4564d68ed3e6ee8f387aa8b23ed8223aa7def846d', 'candidate', 'rev_0663bc7cb948c883be9beda2', 1798511057784, NULL, 'frankfurter.dev', NULL, NULL);
INSERT INTO public.capabilities VALUES ('public', 'public.news.ycombinator.com.search_stories', 'news_ycombinator_com__search_stories', '324b05062a1371ce36a7a0a6d7a04e6c06f002ab7f377b756df7433ba3203f64', 'candidate', 'rev_0663bc7cb96018e4e6102b72', 1798511057790, NULL, 'news.ycombinator.com', NULL, NULL);
INSERT INTO public.capabilities VALUES ('public', 'public.news.ycombinator.com.top_stories', 'news_ycombinator_com__top_stories', 'eb8e72a1a8080639b51bf3387986e24857fee9c7ae247ba520d00357facf48eb', 'candidate', 'rev_0663bc7cb977328142fa76b6', 1798511057796, NULL, 'news.ycombinator.com', NULL, NULL);
INSERT INTO public.capabilities VALUES ('public', 'public.open-meteo.com.find_places', 'open-meteo_com__find_places', '9910bfd6b452c0e9b141b053a587b0532eea98b8cc214b9c39fe3afeeced0828', 'candidate', 'rev_0663bc7cb98c860628806962', 1798511057801, NULL, 'open-meteo.com', NULL, NULL);
INSERT INTO public.capabilities VALUES ('public', 'public.open-meteo.com.weather_forecast', 'open-meteo_com__weather_forecast', '99b15c14ad1e602e73b8f6b0aa788003c3bfcfd6eec1df579ad9605462479d4b', 'candidate', 'rev_0663bc7cb9a25a315f7e4d89', 1798511057807, NULL, 'open-meteo.com', NULL, NULL);
INSERT INTO public.capabilities VALUES ('public', 'public.stackoverflow.com.search_questions', 'stackoverflow_com__search_questions', '237bddaacb2dd5ebb97c5864cfcc6c48d5e3f48e683e32bb089a76286e7afde3', 'candidate', 'rev_0663bc7cb9b9cc79ea4ae0ec', 1798511057813, NULL, 'stackoverflow.com', NULL, NULL);
INSERT INTO public.capabilities VALUES ('ws_0663bc7cb9e06cdcb4b2af15', 'learned.127.0.7.1:8001.move_customer', 'my__127_0_7_1_8001__move_customer', '7a0aa0c4cc5672d327bd53950701d64e52ecac95c007629e91b0376e82f223ea', 'candidate', 'rev_0663bc7d3a49ba990dddf311', 1798511066242, NULL, '127.0.7.1:8001', NULL, NULL);
INSERT INTO public.capabilities VALUES ('ws_0663bc7cb9e06cdcb4b2af15', 'learned.desk.test.tickets', 'my__desk_test__tickets', '768f01236ad6b38548bf7914bf6d4c302dcf3b4e71adb84995be19a3e0e43fcf', 'candidate', 'rev_0663bc7d3ad87ffa15118098', 1798511066259, NULL, 'desk.test', NULL, NULL);
INSERT INTO public.capabilities VALUES ('ws_0663bc7cb9e06cdcb4b2af15', 'learned.127.0.7.2:8002.find_loans', 'my__127_0_7_2_8002__find_loans', 'fbc9469d50725fffa4569b81defa50a6d04f82c98fda9d1d314aa80432ec2814', 'validated', 'rev_0663bc7d5211c837b2b7a495', 1798511065968, NULL, '127.0.7.2:8002', NULL, NULL);
INSERT INTO public.capabilities VALUES ('ws_0663bc7cb9e06cdcb4b2af15', 'learned.127.0.7.1:8001.add_note', 'my__127_0_7_1_8001__add_note', 'b7f6947587b84e00d362fabff4fbbcbd017a4b9404c550c643f916c46e4ee859', 'validated', 'rev_0663bc7d385e1398d00fab95', 1798511066113, NULL, '127.0.7.1:8001', NULL, NULL);
INSERT INTO public.capabilities VALUES ('ws_0663bc7da4103e2d7fa9c3a4', 'learned.127.0.7.1:8001.add_note', 'my__127_0_7_1_8001__add_note', 'b7f6947587b84e00d362fabff4fbbcbd017a4b9404c550c643f916c46e4ee859', 'candidate', 'rev_0663bc7da65da8fdb482a3a2', 1798511073322, NULL, '127.0.7.1:8001', NULL, NULL);
INSERT INTO public.changes VALUES (1, 'catalog', 'public');
INSERT INTO public.changes VALUES (2, 'logins', 'login_0663bc7cceb080636fb24a69');
INSERT INTO public.changes VALUES (3, 'login_ready', 'login_0663bc7cceb080636fb24a69');
INSERT INTO public.changes VALUES (4, 'logins', 'login_0663bc7cceb080636fb24a69');
INSERT INTO public.changes VALUES (5, 'sessions', 'login_0663bc7cceb080636fb24a69');
INSERT INTO public.changes VALUES (6, 'login_ready', 'login_0663bc7cceb080636fb24a69');
INSERT INTO public.changes VALUES (7, 'flows', '');
INSERT INTO public.changes VALUES (8, 'logins', 'login_0663bc7cceb080636fb24a69');
INSERT INTO public.changes VALUES (9, 'flows', '');
INSERT INTO public.changes VALUES (10, 'sessions', 'login_0663bc7cceb080636fb24a69');
INSERT INTO public.changes VALUES (11, 'logins', 'login_0663bc7cceb080636fb24a69');
INSERT INTO public.changes VALUES (12, 'catalog', 'ws_0663bc7cb9e06cdcb4b2af15');
INSERT INTO public.changes VALUES (13, 'catalog', 'ws_0663bc7cb9e06cdcb4b2af15');
INSERT INTO public.changes VALUES (14, 'catalog', 'ws_0663bc7cb9e06cdcb4b2af15');
INSERT INTO public.changes VALUES (15, 'catalog', 'ws_0663bc7cb9e06cdcb4b2af15');
INSERT INTO public.changes VALUES (16, 'catalog', 'ws_0663bc7cb9e06cdcb4b2af15');
INSERT INTO public.changes VALUES (17, 'sessions', 'login_0663bc7cceb080636fb24a69');
INSERT INTO public.changes VALUES (18, 'login_ready', 'login_0663bc7cceb080636fb24a69');
INSERT INTO public.changes VALUES (19, 'catalog', 'ws_0663bc7cb9e06cdcb4b2af15');
INSERT INTO public.changes VALUES (20, 'catalog', '');
INSERT INTO public.changes VALUES (21, 'keys', '');
INSERT INTO public.changes VALUES (22, 'quotas', '');
INSERT INTO public.changes VALUES (23, 'catalog', 'ws_0663bc7da4103e2d7fa9c3a4');
INSERT INTO public.files VALUES ('file_0663bc7d85d025c24037099f', 'ws_0663bc7cb9e06cdcb4b2af15', 'plan.txt', 'text/plain', 1798511073538, '\x47726f756e6420666c6f6f722c20636166c3a9', NULL);
INSERT INTO public.grants VALUES ('grant_0663bc7d826d6236352b44dc', 'key_0663bc7d81a867af5d33adf6', 'rev_0663bc7d385e1398d00fab95', 1798511070965, NULL);
INSERT INTO public.job_log VALUES ('44471a6ff194d8f5e5a5e8ab2e21c926', 1, 'message', 1798511071278, '{"role":"user","content":"Note it, and open a ticket\n\nKnown tools that may fit: [{\"id\":\"learned.127.0.7.1:8001.add_note\",\"title\":\"add_note\",\"site\":\"127.0.7.1:8001\",\"readOnly\":false,\"inputSchema\":{\"type\":\"object\",\"properties\":{\"customer\":{\"type\":\"string\",\"examples\":[\"Bo Marsh\"]},\"text\":{\"type\":\"string\",\"examples\":[\"Prefers mornings\"]}},\"required\":[\"customer\",\"text\"],\"additionalProperties\":false}}]","calls":[],"answers":"","is_error":false}');
INSERT INTO public.job_log VALUES ('44471a6ff194d8f5e5a5e8ab2e21c926', 2, 'message', 1798511071904, '{"role":"assistant","content":"","calls":[{"id":"call_2_0","name":"plan","arguments":"{\"steps\": [\"Note it\", \"Open a ticket\"]}"}],"answers":"","is_error":false}');
INSERT INTO public.job_log VALUES ('44471a6ff194d8f5e5a5e8ab2e21c926', 3, 'message', 1798511071914, '{"role":"tool","content":"{\"plan\":[{\"step\":\"Note it\",\"done\":false},{\"step\":\"Open a ticket\",\"done\":false}],\"sites\":[]}","calls":[],"answers":"call_2_0","is_error":false}');
INSERT INTO public.job_log VALUES ('44471a6ff194d8f5e5a5e8ab2e21c926', 4, 'event', 1798511071915, '{"type":"step","step_num":1,"tool_name":"plan","success":true}');
INSERT INTO public.job_log VALUES ('44471a6ff194d8f5e5a5e8ab2e21c926', 5, 'message', 1798511071937, '{"role":"assistant","content":"","calls":[{"id":"call_4_0","name":"unbrowse_run","arguments":"{\"capability\": \"learned.127.0.7.1:8001.add_note\", \"input\": {\"customer\": \"Bo Marsh\", \"text\": \"By the job\"}}"}],"answers":"","is_error":false}');
INSERT INTO public.job_log VALUES ('44471a6ff194d8f5e5a5e8ab2e21c926', 6, 'event', 1798511072013, '{"type":"system","content":"Sending, under \"full-auto\":\nPOST http://127.0.7.1:8001/api/notes\n  customerId: 2\n  body: \"By the job\""}');
INSERT INTO public.job_log VALUES ('44471a6ff194d8f5e5a5e8ab2e21c926', 7, 'message', 1798511072084, '{"role":"tool","content":"{\"runId\":\"run_0663bc7d915da3e0d2e14340\",\"status\":\"succeeded\",\"requirements\":[{\"id\":\"req_0663bc7d923abf6b98131ab5\",\"revision\":2,\"kind\":\"approval\",\"affectedAction\":\"approval\",\"state\":\"answered\"}],\"result\":{\"record\":{\"id\":22,\"customerId\":2,\"body\":\"By the job\"}}}","calls":[],"answers":"call_4_0","is_error":false}');
INSERT INTO public.job_log VALUES ('44471a6ff194d8f5e5a5e8ab2e21c926', 8, 'event', 1798511072084, '{"type":"step","step_num":2,"tool_name":"unbrowse_run","success":true}');
INSERT INTO public.job_log VALUES ('44471a6ff194d8f5e5a5e8ab2e21c926', 9, 'message', 1798511072096, '{"role":"assistant","content":"","calls":[{"id":"call_6_0","name":"unbrowse_browse_open","arguments":"{\"url\": \"http://127.0.7.1:8001/tickets/new\"}"}],"answers":"","is_error":false}');
INSERT INTO public.job_log VALUES ('44471a6ff194d8f5e5a5e8ab2e21c926', 10, 'message', 1798511072484, '{"role":"tool","content":"{\"url\":\"http://127.0.7.1:8001/tickets/new\",\"title\":\"Ticket\",\"text\":\"Ticket\\nTitle Priority\\nLow\\nNormal\\nHigh\\nBody Urgent Save\",\"elements\":[{\"ref\":\"e6\",\"role\":\"textbox\",\"name\":\"Title\"},{\"ref\":\"e8\",\"role\":\"combobox\",\"name\":\"Priority\",\"value\":\"Low\",\"options\":[\"Low\",\"Normal\",\"High\"]},{\"ref\":\"e10\",\"role\":\"textbox\",\"name\":\"Body\"},{\"ref\":\"e12\",\"role\":\"checkbox\",\"name\":\"Urgent\"},{\"ref\":\"e13\",\"role\":\"button\",\"name\":\"Save\"}]}","calls":[],"answers":"call_6_0","is_error":false}');
INSERT INTO public.job_log VALUES ('44471a6ff194d8f5e5a5e8ab2e21c926', 11, 'event', 1798511072484, '{"type":"step","step_num":3,"tool_name":"unbrowse_browse_open","success":true}');
INSERT INTO public.job_log VALUES ('44471a6ff194d8f5e5a5e8ab2e21c926', 12, 'message', 1798511072499, '{"role":"assistant","content":"","calls":[{"id":"call_8_0","name":"unbrowse_browse_act","arguments":"{\"action\": \"fill\", \"ref\": \"e6\", \"value\": \"By the job\"}"}],"answers":"","is_error":false}');
INSERT INTO public.job_log VALUES ('44471a6ff194d8f5e5a5e8ab2e21c926', 13, 'message', 1798511072713, '{"role":"tool","content":"{\"url\":\"http://127.0.7.1:8001/tickets/new\",\"title\":\"Ticket\",\"text\":\"Ticket\\nTitle Priority\\nLow\\nNormal\\nHigh\\nBody Urgent Save\",\"elements\":[{\"ref\":\"e6\",\"role\":\"textbox\",\"name\":\"Title\",\"value\":\"By the job\"},{\"ref\":\"e8\",\"role\":\"combobox\",\"name\":\"Priority\",\"value\":\"Low\",\"options\":[\"Low\",\"Normal\",\"High\"]},{\"ref\":\"e10\",\"role\":\"textbox\",\"name\":\"Body\"},{\"ref\":\"e12\",\"role\":\"checkbox\",\"name\":\"Urgent\"},{\"ref\":\"e13\",\"role\":\"button\",\"name\":\"Save\"}]}","calls":[],"answers":"call_8_0","is_error":false}');
INSERT INTO public.job_log VALUES ('44471a6ff194d8f5e5a5e8ab2e21c926', 14, 'event', 1798511072713, '{"type":"step","step_num":4,"tool_name":"unbrowse_browse_act","success":true}');
INSERT INTO public.job_log VALUES ('44471a6ff194d8f5e5a5e8ab2e21c926', 15, 'message', 1798511072726, '{"role":"assistant","content":"","calls":[{"id":"call_10_0","name":"unbrowse_browse_act","arguments":"{\"action\": \"click\", \"ref\": \"e13\"}"}],"answers":"","is_error":false}');
INSERT INTO public.job_log VALUES ('44471a6ff194d8f5e5a5e8ab2e21c926', 16, 'event', 1798511072798, '{"type":"system","content":"Sending, under \"full-auto\":\nPOST http://127.0.7.1:8001/tickets/new\n  csrf: \"••••••\"\n  title: \"By the job\"\n  priority: \"1\"\n  body: \"\"\n  go: \"Save\""}');
INSERT INTO public.job_log VALUES ('44471a6ff194d8f5e5a5e8ab2e21c926', 17, 'message', 1798511073044, '{"role":"tool","content":"{\"url\":\"http://127.0.7.1:8001/tickets\",\"title\":\"Tickets\",\"text\":\"Saved By the job.\\nTickets\\nNew ticket\\nTitle\\tState\\nLamp flickers\\tOpen\\nDelete\\nClose\\nDoor sticks\\tOpen\\nDelete\\nClose\\nBy the job\\tOpen\\nDelete\\nClose\",\"elements\":[{\"ref\":\"f1e5\",\"role\":\"link\",\"name\":\"New ticket\"},{\"ref\":\"f1e16\",\"role\":\"link\",\"name\":\"Lamp flickers\"},{\"ref\":\"f1e20\",\"role\":\"button\",\"name\":\"Delete\"},{\"ref\":\"f1e23\",\"role\":\"button\",\"name\":\"Close\"},{\"ref\":\"f1e26\",\"role\":\"link\",\"name\":\"Door sticks\"},{\"ref\":\"f1e30\",\"role\":\"button\",\"name\":\"Delete\"},{\"ref\":\"f1e33\",\"role\":\"button\",\"name\":\"Close\"},{\"ref\":\"f1e36\",\"role\":\"link\",\"name\":\"By the job\"},{\"ref\":\"f1e40\",\"role\":\"button\",\"name\":\"Delete\"},{\"ref\":\"f1e43\",\"role\":\"button\",\"name\":\"Close\"}]}","calls":[],"answers":"call_10_0","is_error":false}');
INSERT INTO public.job_log VALUES ('44471a6ff194d8f5e5a5e8ab2e21c926', 18, 'event', 1798511073045, '{"type":"step","step_num":5,"tool_name":"unbrowse_browse_act","success":true}');
INSERT INTO public.job_log VALUES ('44471a6ff194d8f5e5a5e8ab2e21c926', 19, 'message', 1798511073057, '{"role":"assistant","content":"","calls":[{"id":"call_12_0","name":"give_up","arguments":"{\"reason\": \"Too foggy.\"}"}],"answers":"","is_error":false}');
INSERT INTO public.job_log VALUES ('44471a6ff194d8f5e5a5e8ab2e21c926', 20, 'message', 1798511073064, '{"role":"tool","content":"{\"status\":\"given_up\"}","calls":[],"answers":"call_12_0","is_error":false}');
INSERT INTO public.job_log VALUES ('44471a6ff194d8f5e5a5e8ab2e21c926', 21, 'event', 1798511073065, '{"type":"step","step_num":6,"tool_name":"give_up","success":true}');
INSERT INTO public.job_log VALUES ('44471a6ff194d8f5e5a5e8ab2e21c926', 22, 'event', 1798511073127, '{"type":"partial","content":"Too foggy.\n\nRemaining:\n- Note it\n- Open a ticket\n- POST http://127.0.7.1:8001/tickets/new: it was sent from the browser, and nothing has confirmed it. It may have landed: look at the site, and resume the job with the outcome \"landed\" or \"not_landed\".","steps_completed":0,"steps_planned":3,"remaining_plan":["Note it","Open a ticket","POST http://127.0.7.1:8001/tickets/new: it was sent from the browser, and nothing has confirmed it. It may have landed: look at the site, and resume the job with the outcome \"landed\" or \"not_landed\"."]}');
INSERT INTO public.job_log VALUES ('ed99212f58a31e602481c1d06b0b1a11', 1, 'message', 1798511073363, '{"role":"user","content":"Greet\n\nNo known tool fits this task.","calls":[],"answers":"","is_error":false}');
INSERT INTO public.job_log VALUES ('ed99212f58a31e602481c1d06b0b1a11', 2, 'event', 1798511073383, '{"type":"chunk","content":"Hm"}');
INSERT INTO public.jobs VALUES ('44471a6ff194d8f5e5a5e8ab2e21c926', 'ws_0663bc7cb9e06cdcb4b2af15', 'key_0663bc7cce3bbf067ab17109', 'partial', '{"provider":"openai","model":"scripted","approval":"full-auto","max_step_extensions":3,"allowed_destinations":null,"account_refs":[],"task":"Note it, and open a ticket","context":""}', '{"steps":6,"tokens":60,"stretch":{"first_entry":0,"step_limit":50,"extensions":0,"last_gain":5,"seen":["54a223323066","86d25a64b6e5","52856c07ee36","fe6df38103cf","8962174da081","5971272cc27d"],"repeats":0,"failures":0,"reminders":[],"briefing":null,"stops_because":"Too foggy."},"plan":[{"step":"Note it","done":false},{"step":"Open a ticket","done":false}],"sites":["127.0.7.1:8001"],"has_seen_a_site":true,"has_a_browser":false,"deeds":[{"kind":"run","state":"done","what":"Run learned.127.0.7.1:8001.add_note with {\"customer\":\"Bo Marsh\",\"text\":\"By the job\"}","site":"127.0.7.1:8001","writes":true,"why":"it had not ended","step":2,"run_id":"run_0663bc7d915da3e0d2e14340","capability":"learned.127.0.7.1:8001.add_note","inputs":{"customer":"bo marsh","text":"by the job"},"requests":["POST http://127.0.7.1:8001/api/notes"],"fingerprints":["ebbf8ec675eb85123a7e"],"has_left":true,"is_declared":false,"answer":null},{"kind":"visit","state":"done","what":"Open 127.0.7.1:8001","site":"127.0.7.1:8001","writes":false,"why":"","step":3,"run_id":"","capability":"","inputs":{},"requests":[],"fingerprints":[],"has_left":false,"is_declared":false,"answer":null},{"kind":"page_write","state":"sent","what":"POST http://127.0.7.1:8001/tickets/new","site":"127.0.7.1:8001","writes":true,"why":"it was sent from the browser, and nothing has confirmed it. It may have landed: look at the site, and resume the job with the outcome \"landed\" or \"not_landed\".","step":5,"run_id":"","capability":"","inputs":{},"requests":["POST http://127.0.7.1:8001/tickets/new"],"fingerprints":["9ec420cd61201deed2ea"],"has_left":true,"is_declared":false,"answer":null}],"learned":[],"unmet":[],"remaining":["Note it","Open a ticket","POST http://127.0.7.1:8001/tickets/new: it was sent from the browser, and nothing has confirmed it. It may have landed: look at the site, and resume the job with the outcome \"landed\" or \"not_landed\"."]}', 'Too foggy.

Remaining:
- Note it
- Open a ticket
- POST http://127.0.7.1:8001/tickets/new: it was sent from the browser, and nothing has confirmed it. It may have landed: look at the site, and resume the job with the outcome "landed" or "not_landed".', 1798511071198, 1798511073119, 'aa0bf711', 1);
INSERT INTO public.jobs VALUES ('ed99212f58a31e602481c1d06b0b1a11', 'ws_0663bc7da4103e2d7fa9c3a4', 'key_0663bc7da4042b74ad0014a7', 'running', '{"provider":"openai","model":"scripted","approval":"suggest","max_step_extensions":3,"allowed_destinations":null,"account_refs":[],"task":"Greet","context":""}', '{"steps":0,"tokens":0,"stretch":{"first_entry":0,"step_limit":50,"extensions":0,"last_gain":0,"seen":[],"repeats":0,"failures":0,"reminders":[],"briefing":null,"stops_because":""},"plan":[],"sites":[],"has_seen_a_site":false,"has_a_browser":false,"deeds":[],"learned":[],"unmet":[],"remaining":[]}', NULL, 1798511073332, NULL, 'aa0bf711', 1);
INSERT INTO public.kept_sessions VALUES ('login_0663bc7cceb080636fb24a69', 'http://127.0.7.2:8002', 'ws_0663bc7cb9e06cdcb4b2af15', '787e5d133a7c6a69', '\x4f8b360796d653e7f0b0cba575a50b89947b57c5f4e7378f625b6c8ec02aead15ca10dd911acec131d2a4c9b386c7c316d4ba6adb05a2c2f5d7868ba', '\x165ea186b1640ccf7377c2e4515f84398471f7f8cf59a072d10ed1b8960929e5e21cc7b5fd1d6e331b01c647341a1a11c04b3a6f28b746cbab654182acb12636fd7e1c120aefb668153e5a46cf87e6d838b0885ce0debcdccd27252c9911eee24467a1ee624e6e86c1af01f9dad46917eb9e233cbae809b29e6ccfbddf0a5ce85c3b9113850310826956fbbc4fb6d711567d3f5962bc78afd6d160b402f380ab6b976ff19b396a1fbe6448b49a0e9ef369c62bcb8a1d69aab3b02833f175b91b5b5c01229faed23d51d00e2e91a94d04fafff7d2f58cd82fedad566e01c26bbaf5d1e7a134229c0d6951b308a68d6ca66da540fdfd82627a690d12dff842f57734c6bda810b26d8e525273558156016e025b48710b2afa30bc52227752625c7087debfb9f3a36864dde900d902666749214c41e275fe1e2b25e203b7b48a48e1f00f0db522cbc25370d5f29ebb2fb080cbd0b703baadd0628d9676907e5e5919ee013753f6dd5d9ef66e31e4e2d22df2b5d20c28cc4e24cc53540334e743ebf82cd02490b7c79f8015c52523b2e74ea47be6164c69365d18e07d9c0e5b0be32df7013330fd1f72fa19e2479dd8d62fb7d722ea9ed5d407063f86604e97251ef9b905fe19620f993c91c7add37d28c6747a99e1f2918e596657512b65858222369f9bdbb50b090d2f026c6a12e727c7e53a2b3356c782c058b59bfdfc6bd4b76761a0be0ebd5d08f5b268e1a32b0714fafb264f5976d8307948fda4f1d2d19b2abbdbe348ee', 1798511067669, '{}');
INSERT INTO public.logins VALUES ('login_0663bc7cceb080636fb24a69', 'ws_0663bc7cb9e06cdcb4b2af15', 'http://127.0.7.2:8002', '[]', '', '787e5d133a7c6a69', '\xf0aab4c2232119786c5ab799a5a5ce8c613fb6721a5c4c16f6181a18dae571784eafc8ca7b1881b5c1ea95482662571c6065df8a9fd97f3d221f0916', '\x75e378217b2e674e23eddbebfb925b60b5a9e6571dc27a6e3e10052b21d94bc5de38ac958946571cc40c4f075a8b2047047455bb4d832cc343ad5aad24391dc47c61f9e183057addfb3557b308bc67963203277079bf504bcd80835e5fb06cfce6585d263e65', 1798511059188, NULL, '{"tries":0,"tried_at":1798511065.8876169,"refused_by":null,"refused_field":"password","has_worked":true,"prefers_browser":false,"is_unregistered":false,"code_step":0}');
INSERT INTO public.nodes VALUES ('aa0bf711', 'http://127.0.0.1:44851', 'b722374b5afd3eb910bea1c367cc26a0646c83801fd4f62b', 1798511072602);
INSERT INTO public.publications VALUES ('public.crossref.org.paper_by_doi', NULL, '{"doi":"10.1038/171737a0"}', NULL, 0);
INSERT INTO public.publications VALUES ('public.crossref.org.search_papers', NULL, '{"query":"molecular structure of nucleic acids"}', NULL, 0);
INSERT INTO public.publications VALUES ('public.en.wikipedia.org.article_summary', NULL, '{"title":"Ada Lovelace"}', NULL, 0);
INSERT INTO public.publications VALUES ('public.en.wikipedia.org.search_articles', NULL, '{"query":"lighthouse"}', NULL, 0);
INSERT INTO public.publications VALUES ('public.frankfurter.dev.convert_currency', NULL, '{"from_currency":"USD","to_currency":"EUR"}', NULL, 0);
INSERT INTO public.publications VALUES ('public.news.ycombinator.com.search_stories', NULL, '{"query":"SQLite"}', NULL, 0);
INSERT INTO public.publications VALUES ('public.news.ycombinator.com.top_stories', NULL, '{}', NULL, 0);
INSERT INTO public.publications VALUES ('public.open-meteo.com.find_places', NULL, '{"place":"Berlin","country":"DE"}', NULL, 0);
INSERT INTO public.publications VALUES ('public.open-meteo.com.weather_forecast', NULL, '{"place":"Berlin","country":"DE"}', NULL, 0);
INSERT INTO public.publications VALUES ('public.stackoverflow.com.search_questions', NULL, '{"query":"undo git commit"}', NULL, 0);
INSERT INTO public.revisions VALUES ('rev_0663bc7cb8ddf61a39656592', 'public', 'public.crossref.org.paper_by_doi', 1, '{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"paper_by_doi","title":"Look up a DOI on Crossref","site":"crossref.org","description":"Gives the title, authors, journal, date and citation count of the work with this DOI."},"slots":{"doi":{"description":"The DOI alone, beginning with \"10.\"","example":"10.1038/171737a0","pattern":"^10\\.\\d{4,9}/[^\\s,]+$"}},"operations":[{"id":"work","effect":"read","method":"GET","url":"https://api.crossref.org/works","query":{"filter":{"concat":["doi:",{"slot":"doi"}]},"select":"DOI,title,author,issued,container-title,type,URL,is-referenced-by-count"},"headers":{"user-agent":"unbrowse-selfhosted"}}],"outcome":[{"from":"work","anyOf":[{"json":"$.message.items[0]"},{"json":"$.message.items","pattern":"^$"}]},{"json":"$.DOI","from":"work","each":"$.message.items[*]","every":true},{"json":"$.message.items[0]","from":"work","code":"not_found","message":"Crossref has no such DOI. Another agency may have registered it."},{"json":"$.message.items[0].DOI","equals":{"slot":"doi"},"from":"work","code":"wrong_answer"}],"result":{"from":"work","json":"$.message.items[0]","schema":{"properties":{"DOI":{"description":"string"},"title":{"description":"array"},"author":{"description":"array"},"issued":{"description":"object"},"container-title":{"description":"array"},"type":{"description":"string"},"URL":{"description":"string"},"is-referenced-by-count":{"description":"integer"}}}}}', '# https://api.crossref.org/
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
', '["From the starter pack."]', NULL, 1798511057755, '[]', 'crossref_org__paper_by_doi', false);
INSERT INTO public.revisions VALUES ('rev_0663bc7cb905ec3bd2d0c2cf', 'public', 'public.crossref.org.search_papers', 1, '{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"search_papers","title":"Search scholarly papers on Crossref","site":"crossref.org","description":"Finds papers and books by title, author or citation, each with its DOI, journal, date and citation count."},"slots":{"query":{"description":"Words of a title or citation","example":"molecular structure of nucleic acids","pattern":"\\S"},"limit":{"type":"integer","description":"Works on a page","default":5,"minimum":1.0,"maximum":20.0},"offset":{"type":"integer","description":"How many results to skip","default":0,"minimum":0.0,"maximum":9000.0},"pages":{"type":"integer","description":"How many pages to read","default":1,"minimum":1.0,"maximum":5.0}},"operations":[{"id":"search","effect":"read","method":"GET","url":"https://api.crossref.org/works","query":{"query.bibliographic":{"slot":"query"},"rows":{"slot":"limit"},"offset":{"slot":"offset"},"select":"DOI,title,author,issued,container-title,type,URL,is-referenced-by-count"},"headers":{"user-agent":"unbrowse-selfhosted"}}],"outcome":[{"from":"search","anyOf":[{"json":"$.message.items[0]"},{"json":"$.message.items","pattern":"^$"}]},{"json":"$.DOI","from":"search","each":"$.message.items[*]","every":true},{"from":"search","anyOf":[{"json":"$.message.items[0]","absent":true},{"json":"$.message.items[*][''title'',''author'']","mentions":{"slot":"query"}}],"control":{"query":"zqxjkvwpfh"},"code":"wrong_answer"}],"result":{"from":"search","json":"$.message","paging":{"by":"offset","json":"$.message.items","size":{"slot":"limit"},"start":{"slot":"offset"},"count":{"slot":"pages"}},"schema":{"properties":{"items":{"description":"array","items":{"properties":{"DOI":{"description":"string"},"title":{"description":"array"},"author":{"description":"array"},"issued":{"description":"object"},"container-title":{"description":"array"},"type":{"description":"string"},"URL":{"description":"string"},"is-referenced-by-count":{"description":"integer"}}}},"total-results":{"description":"integer"}}}}}', '# https://api.crossref.org/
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
', '["From the starter pack."]', NULL, 1798511057765, '[]', 'crossref_org__search_papers', false);
INSERT INTO public.revisions VALUES ('rev_0663bc7cb91cf1e2bb3a8c5f', 'public', 'public.en.wikipedia.org.article_summary', 1, '{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"article_summary","title":"Summary of a Wikipedia article","site":"en.wikipedia.org","description":"Gives the introduction of the English article with this title as plain text, with its address."},"slots":{"title":{"description":"The article''s title, with its capitals as on Wikipedia; redirects are followed","example":"Ada Lovelace","pattern":"^[^|#]*[^|#\\s][^|#]*$"}},"operations":[{"id":"article","effect":"read","method":"GET","url":"https://en.wikipedia.org/w/api.php","query":{"action":"query","format":"json","formatversion":2,"titles":{"slot":"title"},"redirects":1,"prop":"extracts|info|pageprops","exintro":1,"explaintext":1,"inprop":"url","ppprop":"disambiguation"},"headers":{"user-agent":"unbrowse-selfhosted"}}],"outcome":[{"from":"article","anyOf":[{"json":"$.query.pages[0].title"},{"json":"$.query.interwiki"}]},{"json":"$.query.pages[0].pageid","from":"article","code":"not_found","message":"Wikipedia has no article of this title."},{"json":"$.query.pages[0].extract","from":"article"},{"from":"article","anyOf":[{"json":"$.query.pages[0].title","equals":{"slot":"title"}},{"json":"$.query.normalized[*].from","equals":{"slot":"title"}},{"json":"$.query.redirects[*].from","equals":{"slot":"title"}}],"code":"wrong_answer"}],"result":{"from":"article","json":"$.query.pages[0]","schema":{"properties":{"title":{"description":"string"},"pageid":{"description":"integer"},"extract":{"description":"string"},"fullurl":{"description":"string"},"pageprops":{"description":"object","properties":{"disambiguation":{"description":"string"}}}}}}}', '# https://www.mediawiki.org/wiki/Extension:TextExtracts#API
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
', '["From the starter pack."]', NULL, 1798511057771, '[]', 'en_wikipedia_org__article_summary', false);
INSERT INTO public.revisions VALUES ('rev_0663bc7cb93280eb80e3d344', 'public', 'public.en.wikipedia.org.search_articles', 1, '{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"search_articles","title":"Search Wikipedia articles","site":"en.wikipedia.org","description":"Finds English articles by words in their title or text, each with its title and an HTML snippet."},"slots":{"query":{"description":"The words to look for","example":"lighthouse","pattern":"\\S"},"limit":{"type":"integer","description":"Articles on a page","default":10,"minimum":1.0,"maximum":50.0},"offset":{"type":"integer","description":"How many results to skip","default":0,"minimum":0.0,"maximum":9000.0},"pages":{"type":"integer","description":"How many pages to read","default":1,"minimum":1.0,"maximum":5.0}},"operations":[{"id":"search","effect":"read","method":"GET","url":"https://en.wikipedia.org/w/api.php","query":{"action":"query","format":"json","formatversion":2,"list":"search","srsearch":{"slot":"query"},"srprop":"snippet","srlimit":{"slot":"limit"},"sroffset":{"slot":"offset"}},"headers":{"user-agent":"unbrowse-selfhosted"}}],"outcome":[{"from":"search","anyOf":[{"json":"$.query.search[0]"},{"json":"$.query.search","pattern":"^$"}]},{"json":"$.title","from":"search","each":"$.query.search[*]","every":true},{"from":"search","anyOf":[{"json":"$.query.search[0]","absent":true},{"json":"$.query.search[*][''title'',''snippet'']","mentions":{"slot":"query"}}],"control":{"query":"zqxjkvwpfh"},"code":"wrong_answer"}],"result":{"from":"search","json":"$.query","paging":{"by":"offset","next":{"json":"$.continue.sroffset"},"json":"$.query.search","start":{"slot":"offset"},"count":{"slot":"pages"}},"schema":{"properties":{"search":{"description":"array","items":{"properties":{"title":{"description":"string"},"pageid":{"description":"integer"},"snippet":{"description":"string"}}}},"searchinfo":{"description":"object","properties":{"totalhits":{"description":"integer"}}}}}}}', '# https://www.mediawiki.org/wiki/API:Search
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
', '["From the starter pack."]', NULL, 1798511057777, '[]', 'en_wikipedia_org__search_articles', false);
INSERT INTO public.revisions VALUES ('rev_0663bc7cb948c883be9beda2', 'public', 'public.frankfurter.dev.convert_currency', 1, '{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"convert_currency","title":"Convert currency at Frankfurter''s exchange rates","site":"frankfurter.dev","description":"Converts an amount from one currency to another at the European Central Bank''s latest daily rate, or at that of a past date."},"slots":{"from_currency":{"description":"The three-letter code of the amount''s currency","example":"USD","pattern":"^[A-Za-z]{3}$"},"to_currency":{"description":"The three-letter code of another currency","example":"EUR","pattern":"^[A-Za-z]{3}$"},"amount":{"type":"number","description":"How much to convert","default":1,"minimum":0.01,"maximum":1000000000000.0},"date":{"description":"A day as YYYY-MM-DD; one without rates gives those of the working day before","default":"latest","pattern":"^(latest|\\d{4}-\\d{2}-\\d{2})$"}},"operations":[{"id":"rates","effect":"read","method":"GET","url":"https://api.frankfurter.dev/v1","path":[{"slot":"date"}],"query":{"base":{"slot":"from_currency","via":["upper"]},"symbols":{"slot":"to_currency","via":["upper"]},"amount":{"slot":"amount"}}}],"outcome":[{"from":"rates","allOf":[{"json":"$.date"},{"json":"$.rates.*","pattern":"^\\d"}]},{"from":"rates","allOf":[{"json":"$.base","equals":{"slot":"from_currency"}},{"json":"$.amount","equals":{"slot":"amount"}},{"part":"body","pattern":"\"rates\"\\s*:\\s*\\{\\s*\"(\\w+)\"","equals":{"slot":"to_currency"}}],"code":"wrong_answer"}],"result":{"from":"rates","schema":{"properties":{"amount":{"description":"number"},"base":{"description":"string"},"date":{"description":"string"},"rates":{"description":"object"}}}}}', '# https://frankfurter.dev/v1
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
', '["From the starter pack."]', NULL, 1798511057783, '[]', 'frankfurter_dev__convert_currency', false);
INSERT INTO public.revisions VALUES ('rev_0663bc7cb96018e4e6102b72', 'public', 'public.news.ycombinator.com.search_stories', 1, '{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"search_stories","title":"Search Hacker News stories","site":"news.ycombinator.com","description":"Finds stories of any age by keywords, best match first, with their links, points and comment counts."},"slots":{"query":{"description":"The words to look for","example":"SQLite","pattern":"\\S"},"limit":{"type":"integer","description":"Stories on a page","default":10,"minimum":1.0,"maximum":50.0},"page":{"type":"integer","description":"The page to begin at, counted from 0","default":0,"minimum":0.0},"pages":{"type":"integer","description":"How many pages to read","default":1,"minimum":1.0,"maximum":5.0}},"operations":[{"id":"search","effect":"read","method":"GET","url":"https://hn.algolia.com/api/v1/search","query":{"query":{"slot":"query"},"tags":"story","page":{"slot":"page"},"hitsPerPage":{"slot":"limit"},"attributesToRetrieve":"title,url,author,points,num_comments,created_at","attributesToHighlight":"none"}}],"outcome":[{"from":"search","anyOf":[{"json":"$.hits[0]"},{"json":"$.hits","pattern":"^$"}]},{"json":"$.objectID","from":"search","each":"$.hits[*]","every":true},{"json":"$.query","equals":{"slot":"query"},"from":"search","code":"wrong_answer"}],"result":{"from":"search","paging":{"by":"number","json":"$.hits","size":{"slot":"limit"},"start":{"slot":"page"},"count":{"slot":"pages"}},"schema":{"properties":{"hits":{"description":"array","items":{"properties":{"objectID":{"description":"string"},"title":{"description":"string"},"url":{"description":"string"},"author":{"description":"string"},"points":{"description":"integer"},"num_comments":{"description":"integer"},"created_at":{"description":"string"}}}},"nbHits":{"description":"integer"}}}}}', '# https://hn.algolia.com/api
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
', '["From the starter pack."]', NULL, 1798511057788, '[]', 'news_ycombinator_com__search_stories', false);
INSERT INTO public.revisions VALUES ('rev_0663bc7cb977328142fa76b6', 'public', 'public.news.ycombinator.com.top_stories', 1, '{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"top_stories","title":"Top stories on Hacker News","site":"news.ycombinator.com","description":"Lists the stories that are on the front page now, by points, with their links and comment counts."},"slots":{"limit":{"type":"integer","description":"The most stories to return","default":30,"minimum":1.0,"maximum":50.0}},"operations":[{"id":"front_page","effect":"read","method":"GET","url":"https://hn.algolia.com/api/v1/search","query":{"tags":"front_page","hitsPerPage":{"slot":"limit"},"attributesToRetrieve":"title,url,author,points,num_comments,created_at","attributesToHighlight":"none"}}],"outcome":[{"json":"$.hits[0].title","from":"front_page"}],"result":{"from":"front_page","schema":{"properties":{"hits":{"description":"array","items":{"properties":{"objectID":{"description":"string"},"title":{"description":"string"},"url":{"description":"string"},"author":{"description":"string"},"points":{"description":"integer"},"num_comments":{"description":"integer"},"created_at":{"description":"string"}}}}}}}}', '# https://hn.algolia.com/api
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
', '["From the starter pack."]', NULL, 1798511057794, '[]', 'news_ycombinator_com__top_stories', false);
INSERT INTO public.revisions VALUES ('rev_0663bc7cb98c860628806962', 'public', 'public.open-meteo.com.find_places', 1, '{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"find_places","title":"Find a place''s coordinates with Open-Meteo","site":"open-meteo.com","description":"Lists the places that match a name, each with its latitude, longitude, country, time zone and population."},"slots":{"place":{"description":"The name or postal code of a place","example":"Berlin","pattern":"\\S"},"country":{"description":"A two-letter country code, to tell places of one name apart","example":"DE","pattern":"^[A-Za-z]{2}$","optional":true},"limit":{"type":"integer","description":"The most places to return","default":5,"minimum":1.0,"maximum":50.0}},"operations":[{"id":"places","effect":"read","method":"GET","url":"https://geocoding-api.open-meteo.com/v1/search","query":{"name":{"slot":"place"},"countryCode":{"slot":"country","via":["upper"]},"count":{"slot":"limit"}}}],"outcome":[{"from":"places","anyOf":[{"json":"$.results[0].name"},{"json":"$.generationtime_ms"}]},{"from":"places","anyOf":[{"json":"$.results[0]","absent":true},{"json":"$.results[*][''name'',''postcodes'']","mentions":{"slot":"place"}}],"control":{"place":"zqxjkvwpfh"},"code":"wrong_answer"}],"result":{"from":"places","json":"$.results[*]","schema":{"properties":{"items":{"description":"array","items":{"properties":{"name":{"description":"string"},"latitude":{"description":"number"},"longitude":{"description":"number"},"country":{"description":"string"},"admin1":{"description":"string"},"timezone":{"description":"string"},"population":{"description":"integer"}}}}}}}}', '# https://open-meteo.com/en/docs/geocoding-api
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
', '["From the starter pack."]', NULL, 1798511057800, '[]', 'open-meteo_com__find_places', false);
INSERT INTO public.revisions VALUES ('rev_0663bc7cb9a25a315f7e4d89', 'public', 'public.open-meteo.com.weather_forecast', 1, '{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"weather_forecast","title":"Weather forecast from Open-Meteo","site":"open-meteo.com","description":"Gives the current weather and a daily forecast, with WMO weather codes, for the place that best matches a name, which is shown in also.place."},"slots":{"place":{"description":"The name or postal code of a place","example":"Berlin","pattern":"\\S"},"country":{"description":"A two-letter country code, to tell places of one name apart","example":"DE","pattern":"^[A-Za-z]{2}$","optional":true},"days":{"type":"integer","description":"How many days, beginning with today","default":7,"minimum":1.0,"maximum":16.0},"unit":{"description":"The unit of the temperatures","default":"celsius","enum":["celsius","fahrenheit"]}},"operations":[{"id":"places","effect":"read","method":"GET","url":"https://geocoding-api.open-meteo.com/v1/search","query":{"name":{"slot":"place"},"countryCode":{"slot":"country","via":["upper"]}}},{"id":"forecast","effect":"read","method":"GET","url":"https://api.open-meteo.com/v1/forecast","query":{"latitude":{"binding":"latitude"},"longitude":{"binding":"longitude"},"current":"temperature_2m,relative_humidity_2m,precipitation,weather_code,wind_speed_10m","daily":"weather_code,temperature_2m_max,temperature_2m_min,precipitation_sum,precipitation_probability_max","forecast_days":{"slot":"days"},"temperature_unit":{"slot":"unit"},"timezone":"auto"}}],"bindings":{"latitude":{"json":"$.results[0].latitude","from":"places"},"longitude":{"json":"$.results[0].longitude","from":"places"}},"outcome":[{"from":"places","anyOf":[{"json":"$.results[0].name"},{"json":"$.generationtime_ms"}]},{"json":"$.results[0]","from":"places","code":"not_found","message":"Open-Meteo knows no place of this name."},{"json":"$.results[0][''name'',''postcodes'']","mentions":{"slot":"place"},"from":"places","control":{"place":"zqxjkvwpfh"},"code":"wrong_answer"},{"from":"forecast","allOf":[{"json":"$.current.temperature_2m"},{"json":"$.daily.time[0]"},{"json":"$.daily.temperature_2m_max[0]"}]}],"result":{"from":"forecast","also":{"place":{"from":"places","json":"$.results[0]"}},"schema":{"properties":{"timezone":{"description":"string"},"current":{"description":"object","properties":{"time":{"description":"string"},"temperature_2m":{"description":"number"},"relative_humidity_2m":{"description":"number"},"precipitation":{"description":"number"},"weather_code":{"description":"integer"},"wind_speed_10m":{"description":"number"}}},"current_units":{"description":"object"},"daily":{"description":"object","properties":{"time":{"description":"array"},"weather_code":{"description":"array"},"temperature_2m_max":{"description":"array"},"temperature_2m_min":{"description":"array"},"precipitation_sum":{"description":"array"},"precipitation_probability_max":{"description":"array"}}},"daily_units":{"description":"object"},"also":{"description":"object","properties":{"place":{"description":"object"}}}}}}}', '# https://open-meteo.com/en/docs and https://open-meteo.com/en/docs/geocoding-api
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
', '["From the starter pack."]', NULL, 1798511057805, '[]', 'open-meteo_com__weather_forecast', false);
INSERT INTO public.revisions VALUES ('rev_0663bc7cb9b9cc79ea4ae0ec', 'public', 'public.stackoverflow.com.search_questions', 1, '{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"search_questions","title":"Search Stack Overflow questions","site":"stackoverflow.com","description":"Finds programming questions by keywords, best match first, with their links, scores and answer counts."},"slots":{"query":{"description":"The words to look for","example":"undo git commit","pattern":"\\S"},"limit":{"type":"integer","description":"Questions on a page","default":5,"minimum":1.0,"maximum":30.0},"page":{"type":"integer","description":"The page to begin at, counted from 1","default":1,"minimum":1.0},"pages":{"type":"integer","description":"How many pages to read","default":1,"minimum":1.0,"maximum":5.0}},"operations":[{"id":"search","effect":"read","method":"GET","url":"https://api.stackexchange.com/2.3/search/advanced","query":{"site":"stackoverflow","q":{"slot":"query"},"sort":"relevance","order":"desc","page":{"slot":"page"},"pagesize":{"slot":"limit"}}}],"outcome":[{"from":"search","anyOf":[{"json":"$.items[0]"},{"json":"$.items","pattern":"^$"}]},{"json":"$.question_id","from":"search","each":"$.items[*]","every":true},{"from":"search","anyOf":[{"json":"$.items[0]","absent":true},{"json":"$.items[*][''title'',''tags'']","mentions":{"slot":"query"}}],"control":{"query":"zqxjkvwpfh"},"code":"wrong_answer"}],"result":{"from":"search","paging":{"by":"number","next":{"json":"$.has_more","pattern":"true"},"json":"$.items","start":{"slot":"page"},"count":{"slot":"pages"}},"schema":{"properties":{"items":{"description":"array","items":{"properties":{"question_id":{"description":"integer"},"title":{"description":"string"},"link":{"description":"string"},"tags":{"description":"array"},"score":{"description":"integer"},"answer_count":{"description":"integer"},"is_answered":{"description":"boolean"}}}},"quota_remaining":{"description":"integer"}}}}}', '# https://api.stackexchange.com/docs/advanced-search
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
', '["From the starter pack."]', NULL, 1798511057811, '[]', 'stackoverflow_com__search_questions', false);
INSERT INTO public.revisions VALUES ('rev_0663bc7d36285299c31bfc3d', 'ws_0663bc7cb9e06cdcb4b2af15', 'learned.127.0.7.2:8002.find_loans', 1, '{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"find_loans","title":"Find loans","site":"127.0.7.2:8002"},"signIn":{"origin":"http://127.0.7.2:8002","page":"http://127.0.7.2:8002/loans?q=Silent","shows":{"css":"a[href*=\"logout\"]"}},"slots":{"title":{"example":"Silent"},"page":{"type":"integer","description":"Which page to begin with.","default":1,"minimum":1.0,"maximum":50.0},"pages":{"type":"integer","description":"How many pages to gather.","default":1,"minimum":1.0,"maximum":50.0}},"operations":[{"id":"loans","effect":"read","method":"GET","url":"http://127.0.7.2:8002/loans","query":{"q":{"slot":"title"}}}],"outcome":[{"from":"loans","format":"html"},{"css":"main, [role=main]","from":"loans"},{"from":"loans","anyOf":[{"css":"main > table > tbody > tr:has(td)"},{"part":"text","contains":"No results"}]},{"css":"input[name=\"q\"]","equals":{"slot":"title"},"from":"loans","code":"wrong_answer"},{"mentions":{"slot":"title"},"from":"loans","each":"main > table > tbody > tr:has(td)","every":true,"control":{"title":"qzvxkwj"},"code":"wrong_answer"}],"result":{"from":"loans","items":{"table":"main > table"},"jumps":true,"paging":{"by":"link","next":{"css":"a[rel~=next], a[class*=next i], [class*=next i] > a, a:lexbor-contains(\"Next\")","attribute":"href"},"start":{"slot":"page"},"count":{"slot":"pages"}},"emptyWhen":[{"part":"text","contains":"No results"},{"css":"main > table > tbody > tr:has(td)","mentions":{"slot":"title"},"absent":true}],"schema":{"properties":{"items":{"description":"array","items":{"properties":{"title":{"description":"string"},"due":{"description":"string"}}}}}}},"repair":{"id":"visit","effect":"read","method":"GET","url":"http://127.0.7.2:8002/","actions":[{"action":"goto","value":"/"},{"action":"fill","role":"textbox","name":"Title","value":{"slot":"title"}},{"action":"click","role":"button","name":"Find"}]}}', NULL, '["Proved: the example works signed in.","The sign-in was replayed over HTTP. It runs again whenever the session has lapsed.","Kept GET http://127.0.7.2:8002/loans: it is the answer.","Dropped GET http://127.0.7.2:8002/: it came before the sign-in.","Dropped POST http://127.0.7.2:8002/login: it signs in, which the site''s tools share.","Dropped GET http://127.0.7.2:8002/: no input changes it, and no kept request needs it."]', 'trace_0663bc7d34415b08cace8406', 1798511065966, '[{"request":"GET http://127.0.7.2:8002/","reason":"it came before the sign-in","times":1},{"request":"POST http://127.0.7.2:8002/login","reason":"it signs in, which the site''s tools share","times":1},{"request":"GET http://127.0.7.2:8002/","reason":"no input changes it, and no kept request needs it","times":1}]', 'my__127_0_7_2_8002__find_loans', true);
INSERT INTO public.revisions VALUES ('rev_0663bc7d385e1398d00fab95', 'ws_0663bc7cb9e06cdcb4b2af15', 'learned.127.0.7.1:8001.add_note', 1, '{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"add_note","title":"add_note","site":"127.0.7.1:8001"},"slots":{"customer":{"example":"Bo Marsh"},"text":{"example":"Prefers mornings"}},"operations":[{"id":"customers","effect":"read","method":"GET","url":"http://127.0.7.1:8001/api/customers","query":{"q":{"slot":"customer"}}},{"id":"notes","effect":"write","method":"POST","url":"http://127.0.7.1:8001/api/notes","json":{"customerId":{"binding":"customer_id"},"body":{"slot":"text"}},"additive":true},{"id":"notes_2","effect":"read","method":"GET","url":"http://127.0.7.1:8001/api/notes","query":{"customer":{"binding":"customer_id","via":["text"]}}},{"id":"notes_3","effect":"read","method":"GET","url":"http://127.0.7.1:8001/api/notes","path":[{"binding":"new_id"}],"fallback":true}],"bindings":{"customer_id":{"json":"$.id","from":"customers","each":"$.results[*]","where":{"json":"$.name","equals":{"slot":"customer"}}},"new_id":{"json":"$.id","from":"notes"}},"outcome":[{"from":"customers","format":"json"},{"from":"notes_2","format":"json"},{"from":"notes_2","each":"$[*]","allOf":[{"json":"$.body","equals":{"slot":"text"}},{"json":"$.customerId","equals":{"binding":"customer_id"}}],"appears":"new"},{"from":"notes_3","format":"json"},{"from":"notes_3","allOf":[{"json":"$.body","equals":{"slot":"text"}},{"json":"$.customerId","equals":{"binding":"customer_id"}}]}]}', NULL, '["Learning sends no write, so the first run will be its first test.","Kept GET http://127.0.7.1:8001/api/customers: it prepares the write.","Kept POST http://127.0.7.1:8001/api/notes: it writes.","Kept GET http://127.0.7.1:8001/api/notes: it confirms the write.","Kept GET http://127.0.7.1:8001/api/notes/21: it may confirm the write, which is a guess.","Dropped POST http://127.0.7.1:8001/api/drafts: it is a preview, a check or an autosave."]', NULL, 1798511066111, '[{"request":"POST http://127.0.7.1:8001/api/drafts","reason":"it is a preview, a check or an autosave","times":1}]', 'my__127_0_7_1_8001__add_note', false);
INSERT INTO public.revisions VALUES ('rev_0663bc7d3a49ba990dddf311', 'ws_0663bc7cb9e06cdcb4b2af15', 'learned.127.0.7.1:8001.move_customer', 1, '{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"move_customer","title":"move_customer","site":"127.0.7.1:8001"},"slots":{"customer":{"example":"Ada Quill"},"city":{"example":"Perth"}},"operations":[{"id":"customers","effect":"read","method":"GET","url":"http://127.0.7.1:8001/api/customers","query":{"q":{"slot":"customer"}}},{"id":"put_customers","effect":"write","method":"PUT","url":"http://127.0.7.1:8001/api/customers","path":[{"binding":"id"}],"json":{"id":{"binding":"id_2"},"name":{"binding":"name"},"city":{"slot":"city"},"phone":{"binding":"phone"},"tags":{"binding":"tags"},"active":{"binding":"active"}}},{"id":"customers_2","effect":"read","method":"GET","url":"http://127.0.7.1:8001/api/customers","query":{"q":{"slot":"customer"}}}],"bindings":{"id":{"json":"$.id","from":"customers","each":"$.results[*]","where":{"json":"$.name","equals":{"slot":"customer"}}},"id_2":{"json":"$.id","from":"customers","each":"$.results[*]","where":{"json":"$.id","equals":{"binding":"id"}},"optional":true},"name":{"json":"$.name","from":"customers","each":"$.results[*]","where":{"json":"$.id","equals":{"binding":"id"}},"optional":true},"phone":{"json":"$.phone","from":"customers","each":"$.results[*]","where":{"json":"$.id","equals":{"binding":"id"}},"optional":true},"tags":{"json":"$.tags","from":"customers","each":"$.results[*]","where":{"json":"$.id","equals":{"binding":"id"}},"optional":true},"active":{"json":"$.active","from":"customers","each":"$.results[*]","where":{"json":"$.id","equals":{"binding":"id"}},"optional":true}},"outcome":[{"from":"customers","format":"json"},{"from":"customers_2","format":"json"},{"from":"customers_2","each":"$.results[*]","allOf":[{"json":"$.name","equals":{"slot":"customer"}},{"json":"$.city","equals":{"slot":"city"}},{"json":"$.id","equals":{"binding":"id"}}],"appears":"changed"}]}', NULL, '["Learning sends no write, so the first run will be its first test.","Kept GET http://127.0.7.1:8001/api/customers: it prepares the write.","Kept PUT http://127.0.7.1:8001/api/customers/1: it writes.","Kept GET http://127.0.7.1:8001/api/customers: it confirms the write."]', NULL, 1798511066237, '[]', 'my__127_0_7_1_8001__move_customer', false);
INSERT INTO public.revisions VALUES ('rev_0663bc7d3a9d016e40184181', 'ws_0663bc7cb9e06cdcb4b2af15', 'learned.desk.test.tickets', 1, '{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"tickets","title":"Tickets","site":"desk.test"},"operations":[{"id":"get","effect":"read","method":"GET","url":"http://127.0.7.1:8001/tickets"}],"outcome":[{"part":"text","pattern":"\\w","from":"get"}]}', '{"apiVersion": "unbrowse/v1alpha1", "kind": "Capability", "metadata": {"name": "tickets", "title": "Tickets", "site": "desk.test"}, "operations": [{"id": "get", "effect": "read", "method": "GET", "url": "http://127.0.7.1:8001/tickets"}], "outcome": [{"from": "get", "part": "text", "pattern": "\\w"}]}', '[]', NULL, 1798511066258, '[]', 'my__desk_test__tickets', false);
INSERT INTO public.revisions VALUES ('rev_0663bc7d3ad87ffa15118098', 'ws_0663bc7cb9e06cdcb4b2af15', 'learned.desk.test.tickets', 2, '{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"tickets","title":"Open tickets","site":"desk.test"},"operations":[{"id":"get","effect":"read","method":"GET","url":"http://127.0.7.1:8001/tickets"}],"outcome":[{"part":"text","pattern":"\\w","from":"get"}]}', '{"apiVersion": "unbrowse/v1alpha1", "kind": "Capability", "metadata": {"name": "tickets", "title": "Open tickets", "site": "desk.test"}, "operations": [{"id": "get", "effect": "read", "method": "GET", "url": "http://127.0.7.1:8001/tickets"}], "outcome": [{"from": "get", "part": "text", "pattern": "\\w"}]}', '["Replaced revision 1 of learned.desk.test.tickets."]', NULL, 1798511066273, '[]', 'my__desk_test__tickets', false);
INSERT INTO public.revisions VALUES ('rev_0663bc7d5211c837b2b7a495', 'ws_0663bc7cb9e06cdcb4b2af15', 'learned.127.0.7.2:8002.find_loans', 2, '{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"find_loans","title":"Find loans","site":"127.0.7.2:8002"},"signIn":{"origin":"http://127.0.7.2:8002","page":"http://127.0.7.2:8002/loans?q=Winter","shows":{"css":"a[href*=\"logout\"]"}},"slots":{"title":{"example":"Winter"},"page":{"type":"integer","description":"Which page to begin with.","default":1,"minimum":1.0,"maximum":50.0},"pages":{"type":"integer","description":"How many pages to gather.","default":1,"minimum":1.0,"maximum":50.0}},"operations":[{"id":"loans","effect":"read","method":"GET","url":"http://127.0.7.2:8002/loans","query":{"q":{"slot":"title"}}}],"outcome":[{"from":"loans","format":"html"},{"css":"main, [role=main]","from":"loans"},{"from":"loans","anyOf":[{"css":"main > table > tbody > tr:has(td)"},{"part":"text","contains":"No results"}]},{"css":"input[name=\"q\"]","equals":{"slot":"title"},"from":"loans","code":"wrong_answer"},{"mentions":{"slot":"title"},"from":"loans","each":"main > table > tbody > tr:has(td)","every":true,"control":{"title":"qzvxkwj"},"code":"wrong_answer"}],"result":{"from":"loans","items":{"table":"main > table"},"jumps":true,"paging":{"by":"link","next":{"css":"a[rel~=next], a[class*=next i], [class*=next i] > a, a:lexbor-contains(\"Next\")","attribute":"href"},"start":{"slot":"page"},"count":{"slot":"pages"}},"emptyWhen":[{"part":"text","contains":"No results"},{"css":"main > table > tbody > tr:has(td)","mentions":{"slot":"title"},"absent":true}],"schema":{"properties":{"items":{"description":"array","items":{"properties":{"title":{"description":"string"},"due":{"description":"string"}}}}}}},"repair":{"id":"visit","effect":"read","method":"GET","url":"http://127.0.7.2:8002/","actions":[{"action":"goto","value":"/"},{"action":"fill","role":"textbox","name":"Title","value":{"slot":"title"}},{"action":"click","role":"button","name":"Find"}]}}', NULL, '["Replaced revision 1 of learned.127.0.7.2:8002.find_loans.","Proved: the example works signed in.","Kept GET http://127.0.7.2:8002/loans: it is the answer.","Dropped GET http://127.0.7.2:8002/: no input changes it, and no kept request needs it."]', 'trace_0663bc7d5100be3328da8ac0', 1798511067795, '[{"request":"GET http://127.0.7.2:8002/","reason":"no input changes it, and no kept request needs it","times":1}]', 'my__127_0_7_2_8002__find_loans', true);
INSERT INTO public.revisions VALUES ('rev_0663bc7da65da8fdb482a3a2', 'ws_0663bc7da4103e2d7fa9c3a4', 'learned.127.0.7.1:8001.add_note', 1, '{"apiVersion":"unbrowse/v1alpha1","kind":"Capability","metadata":{"name":"add_note","title":"add_note","site":"127.0.7.1:8001"},"slots":{"customer":{"example":"Bo Marsh"},"text":{"example":"Prefers mornings"}},"operations":[{"id":"customers","effect":"read","method":"GET","url":"http://127.0.7.1:8001/api/customers","query":{"q":{"slot":"customer"}}},{"id":"notes","effect":"write","method":"POST","url":"http://127.0.7.1:8001/api/notes","json":{"customerId":{"binding":"customer_id"},"body":{"slot":"text"}},"additive":true},{"id":"notes_2","effect":"read","method":"GET","url":"http://127.0.7.1:8001/api/notes","query":{"customer":{"binding":"customer_id","via":["text"]}}},{"id":"notes_3","effect":"read","method":"GET","url":"http://127.0.7.1:8001/api/notes","path":[{"binding":"new_id"}],"fallback":true}],"bindings":{"customer_id":{"json":"$.id","from":"customers","each":"$.results[*]","where":{"json":"$.name","equals":{"slot":"customer"}}},"new_id":{"json":"$.id","from":"notes"}},"outcome":[{"from":"customers","format":"json"},{"from":"notes_2","format":"json"},{"from":"notes_2","each":"$[*]","allOf":[{"json":"$.body","equals":{"slot":"text"}},{"json":"$.customerId","equals":{"binding":"customer_id"}}],"appears":"new"},{"from":"notes_3","format":"json"},{"from":"notes_3","allOf":[{"json":"$.body","equals":{"slot":"text"}},{"json":"$.customerId","equals":{"binding":"customer_id"}}]}]}', NULL, '["Learning sends no write, so the first run will be its first test.","Kept GET http://127.0.7.1:8001/api/customers: it prepares the write.","Kept POST http://127.0.7.1:8001/api/notes: it writes.","Kept GET http://127.0.7.1:8001/api/notes: it confirms the write.","Kept GET http://127.0.7.1:8001/api/notes/24: it may confirm the write, which is a guess.","Dropped POST http://127.0.7.1:8001/api/drafts: it is a preview, a check or an autosave."]', NULL, 1798511073320, '[{"request":"POST http://127.0.7.1:8001/api/drafts","reason":"it is a preview, a check or an autosave","times":1}]', 'my__127_0_7_1_8001__add_note', false);
INSERT INTO public.runs VALUES ('run_0663bc7d53082ad322effb77', 'ws_0663bc7cb9e06cdcb4b2af15', 'key_0663bc7ccd521116fdd6bae3', 'succeeded', 2, 'learned.127.0.7.2:8002.find_loans', 2, NULL, '{"capability":"learned.127.0.7.2:8002.find_loans","input":{"title":"Winter"}}', '{"title":"Club","text":"Loans\nTitle\tDue\nWinter River\tthree weeks\nWinter Café\tthree weeks","links":[],"items":[{"title":"Winter River","due":"three weeks"},{"title":"Winter Café","due":"three weeks"}]}', NULL, 1, 7.1, 1798511067859, '[]', '{}', NULL, false, 1798511067877, NULL, NULL, '[["RunAccepted",1798511067859,"key_0663bc7ccd521116fdd6bae3","0.1.0",{}],["PackagePinned",1798511067859,"server","0.1.0",{"capabilityId":"learned.127.0.7.2:8002.find_loans","harnessRevision":2}],["DispatchStarted",1798511067871,"server","0.1.0",{"operation":"loans","method":"GET","url":"http://127.0.7.2:8002/loans"}],["ObservationRecorded",1798511067875,"server","0.1.0",{"operation":"loans","status":200,"bytes":360}],["OutcomeVerified",1798511067877,"server","0.1.0",{"checks":5}],["RunFinalized",1798511067877,"server","0.1.0",{"status":"succeeded"}]]');
INSERT INTO public.runs VALUES ('run_0663bc7d54a79ccb6fcee99a', 'ws_0663bc7cb9e06cdcb4b2af15', 'key_0663bc7cce3bbf067ab17109', 'succeeded', 4, 'learned.127.0.7.1:8001.add_note', 1, 'once', '{"capability":"learned.127.0.7.1:8001.add_note","input":{"customer":"Ada Quill","text":"Paid"},"idempotency_key":"once"}', '{"record":{"id":21,"customerId":1,"body":"Paid"}}', NULL, 4, 104.7, 1798511067965, '[]', '{"effects":[{"operation":"notes","intent_id":"intent_0663bc7d54a7f1b78d51a0fc","state":"confirmed","request":"POST http://127.0.7.1:8001/api/notes","is_acknowledged":true,"resource_ref":"21"}],"account":"","inputs":{"customer":"Ada Quill","text":"Paid"},"bindings":{"customer_id":1,"new_id":21},"before":{"2":0},"looked_at":1798511068063}', NULL, false, 1798511068182, NULL, NULL, '[["RunAccepted",1798511067965,"key_0663bc7cce3bbf067ab17109","0.1.0",{}],["PackagePinned",1798511067965,"server","0.1.0",{"capabilityId":"learned.127.0.7.1:8001.add_note","harnessRevision":1}],["DispatchStarted",1798511068058,"server","0.1.0",{"operation":"customers","method":"GET","url":"http://127.0.7.1:8001/api/customers"}],["ObservationRecorded",1798511068062,"server","0.1.0",{"operation":"customers","status":200,"bytes":111}],["BindingResolved",1798511068063,"server","0.1.0",{"binding":"customer_id","value":"1"}],["BindingResolved",1798511068063,"server","0.1.0",{"binding":"customer_id","value":"1"}],["DispatchStarted",1798511068063,"server","0.1.0",{"operation":"notes_2","method":"GET","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511068066,"server","0.1.0",{"operation":"notes_2","status":200,"bytes":2}],["BindingResolved",1798511068067,"server","0.1.0",{"binding":"customer_id","value":"1"}],["BindingResolved",1798511068067,"server","0.1.0",{"binding":"customer_id","value":"1"}],["BindingResolved",1798511068073,"server","0.1.0",{"binding":"customer_id","value":"1"}],["DecisionRecorded",1798511068073,"server","0.1.0",{"reason":"The key''s policy allows this write without approval."}],["BindingResolved",1798511068074,"server","0.1.0",{"binding":"customer_id","value":"1"}],["OperationIntentRecorded",1798511068074,"server","0.1.0",{"operation":"notes","intentId":"intent_0663bc7d54a7f1b78d51a0fc","nodeId":"aa0bf711"}],["DispatchStarted",1798511068088,"server","0.1.0",{"operation":"notes","method":"POST","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511068121,"server","0.1.0",{"operation":"notes","status":201,"bytes":43}],["BindingResolved",1798511068121,"server","0.1.0",{"binding":"new_id","value":"21"}],["DispatchStarted",1798511068136,"server","0.1.0",{"operation":"notes_2","method":"GET","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511068149,"server","0.1.0",{"operation":"notes_2","status":200,"bytes":45}],["OutcomeVerified",1798511068149,"server","0.1.0",{"checks":5}],["RunFinalized",1798511068149,"server","0.1.0",{"status":"succeeded"}]]');
INSERT INTO public.runs VALUES ('run_0663bc7d58b096c737e0ac7d', 'ws_0663bc7cb9e06cdcb4b2af15', 'key_0663bc7cce3bbf067ab17109', 'failed', 3, 'learned.127.0.7.1:8001.add_note', 1, NULL, '{"capability":"learned.127.0.7.1:8001.add_note","input":{"customer":"Ada Quill","text":" "}}', NULL, '{"code":"rejected","message":"127.0.7.1:8001 did not take the write: it answered 422, \"body: may not be blank\""}', 3, 62, 1798511068229, '[]', '{"effects":[{"operation":"notes","intent_id":"intent_0663bc7d58b0e338fdbb66e4","state":"rejected","request":"POST http://127.0.7.1:8001/api/notes","is_acknowledged":false,"resource_ref":""}],"account":"","inputs":{"customer":"Ada Quill","text":" "},"bindings":{"customer_id":1},"before":{"2":0},"looked_at":1798511068329}', NULL, false, 1798511068365, NULL, NULL, '[["RunAccepted",1798511068229,"key_0663bc7cce3bbf067ab17109","0.1.0",{}],["PackagePinned",1798511068229,"server","0.1.0",{"capabilityId":"learned.127.0.7.1:8001.add_note","harnessRevision":1}],["DispatchStarted",1798511068325,"server","0.1.0",{"operation":"customers","method":"GET","url":"http://127.0.7.1:8001/api/customers"}],["ObservationRecorded",1798511068329,"server","0.1.0",{"operation":"customers","status":200,"bytes":111}],["BindingResolved",1798511068329,"server","0.1.0",{"binding":"customer_id","value":"1"}],["BindingResolved",1798511068330,"server","0.1.0",{"binding":"customer_id","value":"1"}],["DispatchStarted",1798511068333,"server","0.1.0",{"operation":"notes_2","method":"GET","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511068336,"server","0.1.0",{"operation":"notes_2","status":200,"bytes":45}],["BindingResolved",1798511068336,"server","0.1.0",{"binding":"customer_id","value":"1"}],["BindingResolved",1798511068336,"server","0.1.0",{"binding":"customer_id","value":"1"}],["BindingResolved",1798511068339,"server","0.1.0",{"binding":"customer_id","value":"1"}],["DecisionRecorded",1798511068339,"server","0.1.0",{"reason":"The key''s policy allows this write without approval."}],["BindingResolved",1798511068339,"server","0.1.0",{"binding":"customer_id","value":"1"}],["OperationIntentRecorded",1798511068339,"server","0.1.0",{"operation":"notes","intentId":"intent_0663bc7d58b0e338fdbb66e4","nodeId":"aa0bf711"}],["DispatchStarted",1798511068348,"server","0.1.0",{"operation":"notes","method":"POST","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511068365,"server","0.1.0",{"operation":"notes","status":422,"bytes":42}],["RunFinalized",1798511068365,"server","0.1.0",{"status":"failed","code":"rejected"}]]');
INSERT INTO public.runs VALUES ('run_0663bc7d5ee4954b3f76f53a', 'ws_0663bc7cb9e06cdcb4b2af15', 'key_0663bc7cce3bbf067ab17109', 'outcome_unknown', 3, 'learned.127.0.7.1:8001.add_note', 1, NULL, '{"capability":"learned.127.0.7.1:8001.add_note","input":{"customer":"Ada Quill","text":"Call back"}}', NULL, '{"code":"outcome_unknown","message":"POST http://127.0.7.1:8001/api/notes was sent, and may have landed. The connection to 127.0.7.1:8001 broke. A read of the site does not show it. Do not send it again: call unbrowse_reconcile, or have a person look at the site."}', 9, 2188.6, 1798511068636, '[]', '{"effects":[{"operation":"notes","intent_id":"intent_0663bc7d5ee4de173778eae1","state":"uncertain","request":"POST http://127.0.7.1:8001/api/notes","is_acknowledged":false,"resource_ref":""}],"account":"","inputs":{"customer":"Ada Quill","text":"Call back"},"bindings":{"customer_id":1},"before":{"2":0},"looked_at":1798511068724}', '981c3dbde28e82cab698f4dd0fe1945531bb595591f99799048e23ec2158f247', false, 1798511070899, 1798511075899, NULL, '[["RunAccepted",1798511068636,"key_0663bc7cce3bbf067ab17109","0.1.0",{}],["PackagePinned",1798511068636,"server","0.1.0",{"capabilityId":"learned.127.0.7.1:8001.add_note","harnessRevision":1}],["DispatchStarted",1798511068723,"server","0.1.0",{"operation":"customers","method":"GET","url":"http://127.0.7.1:8001/api/customers"}],["ObservationRecorded",1798511068724,"server","0.1.0",{"operation":"customers","status":200,"bytes":111}],["BindingResolved",1798511068724,"server","0.1.0",{"binding":"customer_id","value":"1"}],["BindingResolved",1798511068725,"server","0.1.0",{"binding":"customer_id","value":"1"}],["DispatchStarted",1798511068725,"server","0.1.0",{"operation":"notes_2","method":"GET","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511068728,"server","0.1.0",{"operation":"notes_2","status":200,"bytes":45}],["BindingResolved",1798511068728,"server","0.1.0",{"binding":"customer_id","value":"1"}],["BindingResolved",1798511068729,"server","0.1.0",{"binding":"customer_id","value":"1"}],["BindingResolved",1798511068738,"server","0.1.0",{"binding":"customer_id","value":"1"}],["DecisionRecorded",1798511068738,"server","0.1.0",{"reason":"The key''s policy allows this write without approval."}],["BindingResolved",1798511068738,"server","0.1.0",{"binding":"customer_id","value":"1"}],["OperationIntentRecorded",1798511068738,"server","0.1.0",{"operation":"notes","intentId":"intent_0663bc7d5ee4de173778eae1","nodeId":"aa0bf711"}],["DispatchStarted",1798511068750,"server","0.1.0",{"operation":"notes","method":"POST","url":"http://127.0.7.1:8001/api/notes"}],["DispatchStarted",1798511068866,"server","0.1.0",{"operation":"customers","method":"GET","url":"http://127.0.7.1:8001/api/customers"}],["ObservationRecorded",1798511068874,"server","0.1.0",{"operation":"customers","status":200,"bytes":111}],["DispatchStarted",1798511068874,"server","0.1.0",{"operation":"notes_2","method":"GET","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511068878,"server","0.1.0",{"operation":"notes_2","status":200,"bytes":45}],["DispatchStarted",1798511069381,"server","0.1.0",{"operation":"customers","method":"GET","url":"http://127.0.7.1:8001/api/customers"}],["ObservationRecorded",1798511069383,"server","0.1.0",{"operation":"customers","status":200,"bytes":111}],["DispatchStarted",1798511069383,"server","0.1.0",{"operation":"notes_2","method":"GET","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511069384,"server","0.1.0",{"operation":"notes_2","status":200,"bytes":45}],["DispatchStarted",1798511070892,"server","0.1.0",{"operation":"customers","method":"GET","url":"http://127.0.7.1:8001/api/customers"}],["ObservationRecorded",1798511070896,"server","0.1.0",{"operation":"customers","status":200,"bytes":111}],["DispatchStarted",1798511070897,"server","0.1.0",{"operation":"notes_2","method":"GET","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511070898,"server","0.1.0",{"operation":"notes_2","status":200,"bytes":45}],["RunFinalized",1798511070899,"server","0.1.0",{"status":"outcome_unknown","code":"outcome_unknown"}]]');
INSERT INTO public.runs VALUES ('run_0663bc7d5b5433f67a01dcc4', 'ws_0663bc7cb9e06cdcb4b2af15', 'key_0663bc7ccd521116fdd6bae3', 'input_required', 2, 'learned.127.0.7.1:8001.add_note', 1, NULL, '{"capability":"learned.127.0.7.1:8001.add_note","input":{"customer":"Ada Quill","text":"Approved"}}', NULL, NULL, 2, 26, 1798511068402, '[{"kind":"approval","reason":"The tool \"add_note\" needs approval to write.\nInputs:\n  customer: \"Ada Quill\"\n  text: \"Approved\"\nIt will send:\nPOST http://127.0.7.1:8001/api/notes\n  customerId: 1\n  body: \"Approved\"","situation":"The tool \"add_note\" needs approval to write.","expiration":1798597468490,"about":"write","name":"","id":"req_0663bc7d5cac19ef3bfbbca0","revision":1,"state":"open","value":"1bded4c89eef40e7524d97a41c3ce74f9ff319485d0fe97ec24bcae7cdd289c3","options":[],"url":"","is_owners":false,"slot":{},"feeds":[],"writes":[{"operation":"notes","method":"POST","url":"http://127.0.7.1:8001/api/notes","body":{"customerId":1,"body":"Approved"}}],"details":"Inputs:\n  customer: \"Ada Quill\"\n  text: \"Approved\"\nIt will send:\nPOST http://127.0.7.1:8001/api/notes\n  customerId: 1\n  body: \"Approved\"","origin":"","login_origin":"","login_field":"","account":""}]', '{"effects":[{"operation":"notes","intent_id":"intent_0663bc7d5b547b882c36f285","state":"unstarted","request":"","is_acknowledged":false,"resource_ref":""}],"account":"","inputs":{"customer":"Ada Quill","text":"Approved"},"bindings":{"customer_id":1},"before":{"2":0},"looked_at":1798511068480}', NULL, false, 1798511068490, 1798597468490, NULL, '[["RunAccepted",1798511068402,"key_0663bc7ccd521116fdd6bae3","0.1.0",{}],["PackagePinned",1798511068402,"server","0.1.0",{"capabilityId":"learned.127.0.7.1:8001.add_note","harnessRevision":1}],["DispatchStarted",1798511068479,"server","0.1.0",{"operation":"customers","method":"GET","url":"http://127.0.7.1:8001/api/customers"}],["ObservationRecorded",1798511068480,"server","0.1.0",{"operation":"customers","status":200,"bytes":111}],["BindingResolved",1798511068480,"server","0.1.0",{"binding":"customer_id","value":"1"}],["BindingResolved",1798511068481,"server","0.1.0",{"binding":"customer_id","value":"1"}],["DispatchStarted",1798511068481,"server","0.1.0",{"operation":"notes_2","method":"GET","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511068486,"server","0.1.0",{"operation":"notes_2","status":200,"bytes":45}],["BindingResolved",1798511068486,"server","0.1.0",{"binding":"customer_id","value":"1"}],["BindingResolved",1798511068487,"server","0.1.0",{"binding":"customer_id","value":"1"}],["BindingResolved",1798511068490,"server","0.1.0",{"binding":"customer_id","value":"1"}],["RequirementIssued",1798511068490,"server","0.1.0",{"requirementId":"req_0663bc7d5cac19ef3bfbbca0","kind":"approval","revision":1}]]');
INSERT INTO public.runs VALUES ('run_0663bc7d5cf1fa67000ec9ac', 'ws_0663bc7cb9e06cdcb4b2af15', 'key_0663bc7cce3bbf067ab17109', 'input_required', 2, 'learned.127.0.7.1:8001.move_customer', 1, NULL, '{"capability":"learned.127.0.7.1:8001.move_customer","input":{"customer":"Sam Lee","city":"Oslo"}}', NULL, NULL, 1, 17.7, 1798511068508, '[{"kind":"choice","reason":"3 entries on the site match \"Sam Lee\". Choose one of the options.","situation":"3 entries on the site match \"Sam Lee\".","expiration":1798597468584,"about":"binding","name":"id","id":"req_0663bc7d5e1b81323454f19b","revision":1,"state":"open","value":null,"options":[{"id":"3","label":"id: 3, name: Sam Lee, city: Bath, phone: 3, active: true","value":"3"},{"id":"4","label":"id: 4, name: Sam Lee, city: Hull, phone: 3, active: true","value":"4"},{"id":"5","label":"id: 5, name: Sam Lee, city: Ely, phone: 3, active: true","value":"5"}],"url":"","is_owners":false,"slot":{},"feeds":["id_2","name","phone","tags","active"],"writes":[],"details":"","origin":"","login_origin":"","login_field":"","account":""}]', '{"effects":[{"operation":"put_customers","intent_id":"intent_0663bc7d5cf233c288421341","state":"unstarted","request":"","is_acknowledged":false,"resource_ref":""}],"account":"","inputs":{},"bindings":{},"before":{},"looked_at":0}', NULL, false, 1798511068585, 1798597468584, NULL, '[["RunAccepted",1798511068508,"key_0663bc7cce3bbf067ab17109","0.1.0",{}],["PackagePinned",1798511068508,"server","0.1.0",{"capabilityId":"learned.127.0.7.1:8001.move_customer","harnessRevision":1}],["DispatchStarted",1798511068578,"server","0.1.0",{"operation":"customers","method":"GET","url":"http://127.0.7.1:8001/api/customers"}],["ObservationRecorded",1798511068583,"server","0.1.0",{"operation":"customers","status":200,"bytes":276}],["RequirementIssued",1798511068584,"server","0.1.0",{"requirementId":"req_0663bc7d5e1b81323454f19b","kind":"choice","revision":1}]]');
INSERT INTO public.runs VALUES ('run_0663bc7d5ea0789b84c51ddf', 'ws_0663bc7cb9e06cdcb4b2af15', 'key_0663bc7ccd521116fdd6bae3', 'input_required', 2, 'learned.127.0.7.2:8002.find_loans', 2, NULL, '{"capability":"learned.127.0.7.2:8002.find_loans"}', NULL, NULL, 0, 0.2, 1798511068618, '[{"kind":"data","reason":"The input \"title\" is missing.","situation":"The input \"title\" is missing.","expiration":1798597468619,"about":"slot","name":"title","id":"req_0663bc7d5ea1d082f8f52065","revision":1,"state":"open","value":null,"options":[],"url":"","is_owners":false,"slot":{"example":"Winter"},"feeds":[],"writes":[],"details":"","origin":"","login_origin":"","login_field":"","account":""}]', '{}', NULL, false, 1798511068619, 1798597468619, NULL, '[["RunAccepted",1798511068618,"key_0663bc7ccd521116fdd6bae3","0.1.0",{}],["PackagePinned",1798511068618,"server","0.1.0",{"capabilityId":"learned.127.0.7.2:8002.find_loans","harnessRevision":2}],["RequirementIssued",1798511068619,"server","0.1.0",{"requirementId":"req_0663bc7d5ea1d082f8f52065","kind":"data","revision":1}]]');
INSERT INTO public.runs VALUES ('run_0663bc7d915da3e0d2e14340', 'ws_0663bc7cb9e06cdcb4b2af15', 'key_0663bc7cce3bbf067ab17109', 'succeeded', 6, 'learned.127.0.7.1:8001.add_note', 1, '44471a6ff194d8f5e5a5e8ab2e21c926.2', '{"capability":"learned.127.0.7.1:8001.add_note","input":{"customer":"Bo Marsh","text":"By the job"},"idempotency_key":"44471a6ff194d8f5e5a5e8ab2e21c926.2","interaction_mode":"unattended"}', '{"record":{"id":22,"customerId":2,"body":"By the job"}}', NULL, 6, 33.8, 1798511071944, '[{"kind":"approval","reason":"The tool \"add_note\" needs approval to write.\nInputs:\n  customer: \"Bo Marsh\"\n  text: \"By the job\"\nIt will send:\nPOST http://127.0.7.1:8001/api/notes\n  customerId: 2\n  body: \"By the job\"","situation":"The tool \"add_note\" needs approval to write.","expiration":1798597472000,"about":"write","name":"","id":"req_0663bc7d923abf6b98131ab5","revision":2,"state":"answered","value":"ab96e26d61f6d43230ebf39ab5efd70d65268d22129626a3a47847e64586774c","options":[],"url":"","is_owners":false,"slot":{},"feeds":[],"writes":[{"operation":"notes","method":"POST","url":"http://127.0.7.1:8001/api/notes","body":{"customerId":2,"body":"By the job"}}],"details":"Inputs:\n  customer: \"Bo Marsh\"\n  text: \"By the job\"\nIt will send:\nPOST http://127.0.7.1:8001/api/notes\n  customerId: 2\n  body: \"By the job\"","origin":"","login_origin":"","login_field":"","account":""}]', '{"effects":[{"operation":"notes","intent_id":"intent_0663bc7d915dfe884398c878","state":"confirmed","request":"POST http://127.0.7.1:8001/api/notes","is_acknowledged":true,"resource_ref":"22"}],"account":"","inputs":{"customer":"Bo Marsh","text":"By the job"},"bindings":{"customer_id":2,"new_id":22},"before":{"2":0},"looked_at":1798511072055}', NULL, false, 1798511072073, NULL, NULL, '[["RunAccepted",1798511071944,"key_0663bc7cce3bbf067ab17109","0.1.0",{"byJob":"44471a6ff194d8f5e5a5e8ab2e21c926"}],["PackagePinned",1798511071944,"server","0.1.0",{"capabilityId":"learned.127.0.7.1:8001.add_note","harnessRevision":1}],["DispatchStarted",1798511071994,"server","0.1.0",{"operation":"customers","method":"GET","url":"http://127.0.7.1:8001/api/customers"}],["ObservationRecorded",1798511071995,"server","0.1.0",{"operation":"customers","status":200,"bytes":103}],["BindingResolved",1798511071995,"server","0.1.0",{"binding":"customer_id","value":"2"}],["BindingResolved",1798511071996,"server","0.1.0",{"binding":"customer_id","value":"2"}],["DispatchStarted",1798511071996,"server","0.1.0",{"operation":"notes_2","method":"GET","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511071998,"server","0.1.0",{"operation":"notes_2","status":200,"bytes":2}],["BindingResolved",1798511071998,"server","0.1.0",{"binding":"customer_id","value":"2"}],["BindingResolved",1798511071998,"server","0.1.0",{"binding":"customer_id","value":"2"}],["BindingResolved",1798511072000,"server","0.1.0",{"binding":"customer_id","value":"2"}],["RequirementIssued",1798511072000,"server","0.1.0",{"requirementId":"req_0663bc7d923abf6b98131ab5","kind":"approval","revision":1}],["RequirementAnswered",1798511072018,"key_0663bc7cce3bbf067ab17109","0.1.0",{"requirementId":"req_0663bc7d923abf6b98131ab5","state":"answered"}],["DispatchStarted",1798511072054,"server","0.1.0",{"operation":"customers","method":"GET","url":"http://127.0.7.1:8001/api/customers"}],["ObservationRecorded",1798511072055,"server","0.1.0",{"operation":"customers","status":200,"bytes":103}],["BindingResolved",1798511072055,"server","0.1.0",{"binding":"customer_id","value":"2"}],["BindingResolved",1798511072056,"server","0.1.0",{"binding":"customer_id","value":"2"}],["DispatchStarted",1798511072056,"server","0.1.0",{"operation":"notes_2","method":"GET","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511072057,"server","0.1.0",{"operation":"notes_2","status":200,"bytes":2}],["BindingResolved",1798511072057,"server","0.1.0",{"binding":"customer_id","value":"2"}],["BindingResolved",1798511072057,"server","0.1.0",{"binding":"customer_id","value":"2"}],["BindingResolved",1798511072058,"server","0.1.0",{"binding":"customer_id","value":"2"}],["BindingResolved",1798511072059,"server","0.1.0",{"binding":"customer_id","value":"2"}],["OperationIntentRecorded",1798511072059,"server","0.1.0",{"operation":"notes","intentId":"intent_0663bc7d915dfe884398c878","nodeId":"aa0bf711"}],["DispatchStarted",1798511072062,"server","0.1.0",{"operation":"notes","method":"POST","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511072066,"server","0.1.0",{"operation":"notes","status":201,"bytes":49}],["BindingResolved",1798511072066,"server","0.1.0",{"binding":"new_id","value":"22"}],["DispatchStarted",1798511072070,"server","0.1.0",{"operation":"notes_2","method":"GET","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511072073,"server","0.1.0",{"operation":"notes_2","status":200,"bytes":51}],["OutcomeVerified",1798511072073,"server","0.1.0",{"checks":5}],["RunFinalized",1798511072073,"server","0.1.0",{"status":"succeeded"}]]');
INSERT INTO public.runs VALUES ('run_0663bc7da765574bf31862b9', 'ws_0663bc7da4103e2d7fa9c3a4', 'key_0663bc7da4042b74ad0014a7', 'working', 2, 'learned.127.0.7.1:8001.add_note', 1, NULL, '{"capability":"learned.127.0.7.1:8001.add_note","input":{"customer":"Bo Marsh","text":"Under way"}}', NULL, NULL, 2, NULL, 1798511073387, '[]', '{"effects":[{"operation":"notes","intent_id":"intent_0663bc7da765b62850436ea0","state":"dispatched","request":"POST http://127.0.7.1:8001/api/notes","is_acknowledged":false,"resource_ref":""}],"account":"","inputs":{"customer":"Bo Marsh","text":"Under way"},"bindings":{"customer_id":2},"before":{"2":0},"looked_at":1798511073435}', '25e3b09b2ef7da5be3062cd54f0a053143076b9370fb48de25e02d81ed704a90', false, 1798511073439, NULL, 'aa0bf711', '[["RunAccepted",1798511073387,"key_0663bc7da4042b74ad0014a7","0.1.0",{}],["PackagePinned",1798511073387,"server","0.1.0",{"capabilityId":"learned.127.0.7.1:8001.add_note","harnessRevision":1}],["DispatchStarted",1798511073430,"server","0.1.0",{"operation":"customers","method":"GET","url":"http://127.0.7.1:8001/api/customers"}],["ObservationRecorded",1798511073434,"server","0.1.0",{"operation":"customers","status":200,"bytes":103}],["BindingResolved",1798511073435,"server","0.1.0",{"binding":"customer_id","value":"2"}],["BindingResolved",1798511073435,"server","0.1.0",{"binding":"customer_id","value":"2"}],["DispatchStarted",1798511073435,"server","0.1.0",{"operation":"notes_2","method":"GET","url":"http://127.0.7.1:8001/api/notes"}],["ObservationRecorded",1798511073436,"server","0.1.0",{"operation":"notes_2","status":200,"bytes":2}],["BindingResolved",1798511073437,"server","0.1.0",{"binding":"customer_id","value":"2"}],["BindingResolved",1798511073437,"server","0.1.0",{"binding":"customer_id","value":"2"}],["BindingResolved",1798511073439,"server","0.1.0",{"binding":"customer_id","value":"2"}],["DecisionRecorded",1798511073439,"server","0.1.0",{"reason":"The key''s policy allows this write without approval."}],["BindingResolved",1798511073439,"server","0.1.0",{"binding":"customer_id","value":"2"}],["OperationIntentRecorded",1798511073439,"server","0.1.0",{"operation":"notes","intentId":"intent_0663bc7da765b62850436ea0","nodeId":"aa0bf711"}]]');
INSERT INTO public.sign_ins VALUES ('ws_0663bc7cb9e06cdcb4b2af15', 'http://127.0.7.2:8002', '{"origin":"http://127.0.7.2:8002","loginOrigin":"http://127.0.7.2:8002","page":"http://127.0.7.2:8002/","operations":[{"id":"page","effect":"read","method":"GET","url":"http://127.0.7.2:8002/","headers":{"accept-language":"en-US"}},{"id":"login","effect":"read","method":"POST","url":"http://127.0.7.2:8002/login","headers":{"accept-language":"en-US","referer":"http://127.0.7.2:8002/"},"form":{"csrf":{"binding":"csrf"},"next":{"binding":"next"},"member":{"secret":"username"},"word":{"secret":"password"}}}],"bindings":{"csrf":{"css":"form:has(input[name=\"member\"]) input[type=hidden][name=\"csrf\"]","attribute":"value","from":"page","secret":true},"next":{"css":"form:has(input[name=\"member\"]) input[type=hidden][name=\"next\"]","attribute":"value","from":"page","secret":true}},"outcome":[{"cookie":"club8002","from":"login"}]}', 1798511065905);
INSERT INTO public.tickets VALUES ('dddbcf2f55f894cbb91205874d99f1c0f2baba388abf2b6ebb7cbe90ae9aee5d', 'applicant', NULL, '{"response_types":["code"],"scope":null,"client_name":"Notes","client_uri":null,"logo_uri":null,"contacts":null,"tos_uri":null,"policy_uri":null,"jwks_uri":null,"jwks":null,"software_id":null,"software_version":null,"redirect_uris":["http://127.0.0.1:9/callback"],"token_endpoint_auth_method":"none","grant_types":["authorization_code","refresh_token"],"application_type":"native","client_id":"293347cc-8496-4061-8144-fedf4382eca8","client_secret":null,"client_id_issued_at":1798511070,"client_secret_expires_at":null,"issuer":null}', 1798597470985, NULL);
INSERT INTO public.tickets VALUES ('f456f538e33a8d857f9f73b8da1f430159f1c9c407d5ce3fee25253f7f03ed02', 'consent', NULL, '{"client_id":"293347cc-8496-4061-8144-fedf4382eca8","audience":"/mcp","params":{"state":"s 1&","scopes":null,"code_challenge":"sLblvP6gtnW3fSRoDA6iurWvVVU13222iz3_wphSxHY","redirect_uri":"http://127.0.0.1:9/callback","redirect_uri_provided_explicitly":true,"resource":"http://127.0.0.1:44851/mcp"}}', 1798511971040, 1798511071137);
INSERT INTO public.tickets VALUES ('11475bd9d6c8b8105801e648029bb8e5c8b2a5c304f4ba737dd22df0919895a6', 'code', 'key_0663bc7d851fd0082a1e1667', '{"client_id":"293347cc-8496-4061-8144-fedf4382eca8","audience":"/mcp","params":{"state":"s 1&","scopes":null,"code_challenge":"sLblvP6gtnW3fSRoDA6iurWvVVU13222iz3_wphSxHY","redirect_uri":"http://127.0.0.1:9/callback","redirect_uri_provided_explicitly":true,"resource":"http://127.0.0.1:44851/mcp"}}', 1798511191147, 1798511071159);
INSERT INTO public.tickets VALUES ('5566b7f2983e99e3c12b96ecb963615de1b2f5e37b0957d41551d0759b39db3e', 'client', NULL, '{"response_types":["code"],"scope":null,"client_name":"Notes","client_uri":null,"logo_uri":null,"contacts":null,"tos_uri":null,"policy_uri":null,"jwks_uri":null,"jwks":null,"software_id":null,"software_version":null,"redirect_uris":["http://127.0.0.1:9/callback"],"token_endpoint_auth_method":"none","grant_types":["authorization_code","refresh_token"],"application_type":"native","client_id":"293347cc-8496-4061-8144-fedf4382eca8","client_secret":null,"client_id_issued_at":1798511070,"client_secret_expires_at":null,"issuer":null}', 1830047071163, NULL);
INSERT INTO public.tickets VALUES ('1b00c9321764a07f4bf6ddf70618e24bb777af461a4e468608e2b71447392749', 'access', 'key_0663bc7d851fd0082a1e1667', '{"client_id":"293347cc-8496-4061-8144-fedf4382eca8","audience":"/mcp","scopes":[]}', 1798514671165, NULL);
INSERT INTO public.tickets VALUES ('8bc35800cb00a1e032c52361ee1c8da6b36a2431f2cb829bb2f40c87b81690ce', 'refresh', 'key_0663bc7d851fd0082a1e1667', '{"client_id":"293347cc-8496-4061-8144-fedf4382eca8","audience":"/mcp","scopes":[]}', 1806287071167, NULL);
INSERT INTO public.traces VALUES ('trace_0663bc7d34415b08cace8406', 'ws_0663bc7cb9e06cdcb4b2af15', '\x1f8b0800d919336b00ffed5a6d6fdb3610fe2b9c80b66b67bdda92edc44ed0b56b0bb4598b264307d4c34049b4ad59265d8972dc06fdefbb2325c7969dd8c99a0d43d37ea8c9e3cb1d797ceeb9532f8ca1c8a6541a07c428789889f39c5932a311b3e7aed12086a4f90485f89b4632113c87e6c70b43cd71dbdd8eefba4ee0f89e67b5976370c6484881b3e6342d18768ca59c1dd8b6ebb52dc76a5bde41c7713c1c516429ca69280a7910a6944f8caf0db2b145b7e5581dcf6baeed420b2986499aea9d8a545b92b38cd32923339ae7e7228b5776d9aa859d8a51c28f395bc8befda0f962dbfe6ed30bac6eabbdbe7f9426d10497cf44aaac0c0b2905c79e94864c19f6468c48a2ba4a4b6faf4337e85adda0e9ae9d41657fa582043342b158d3e12c91a0dfea759c2629e312bb123e2bd4b9c96ad0b57a1e6f3b1dcfeb76acaeefad6bb6cfe9bc48f8eefb813dff004dd9221a533e6257f860cbb7bc200860e00417058b621115d3d2cc8c7d2a588e865e185326c7428d78f9cbd9ce9bc10163466396a98d3fc24b88d84c9d1d9eb53d96d3b4416733f0058a4fc45e60cf4f8b7aef343dfcd477ac6e2399d211b3ff5aa4e52f3a4f86e5cf7316ceaade191f359ed84fd4a4ceda067932e22c36abf3389cf7c3a61ad636e09c2a054dc62311277c849a8ebe24b30689d930a59235489835c8975cc66be3e1ed8d0a500dc7336efe76aaa591e09ca9c78f8209633393a6c99c69e958c0a1427fed612b59ce2273c8643436633c7a18b5bc919a7c2a62b52d87b31881867aedcbf979027d28177c4386ef1d65c7ae9e55cc4619dc969970985f64cc2caf3e576a9663608e09a6ea277022be008850dbb71cf2e3efae7b48de24bc58904527f833683d264fe172d90716be4ea4ed37db5633203fbe7e7576f2a641d264c2c84b164dc463f26c9c8929b35d3f008883bfe4940e699694532e4d82f32828ee3b307e15f2e0a9f97346793c30e01e074667009281a1d64a8a69d90b6b0e8cda0ae65484f08a95e94e5d36837b4670d7db287370017c46a1883f2b500798353296cf00d511bc2e8c5c5259a093371dafeef4e005128ecb04d818c9312e5bee19e37541f3ac00bff2bae4398b88e7780171bc03af75e039e4e5c999562f15fa85e0f00dd02d6f3c9bebdb2ce64924325e57795b68f003df728336aafc6d5f7e3d2edc03c13d107c5f40e039ce6e2008fcce3252288c909f670a1296e1f19040e4ce7226fb851c9ae5e81b0007a0751d16747c906624c42451bb457936ec672c06a2ca62a71d84513c8c58d475a256e43b87e41d95e3a5fc10c079ca4e21acf453ba584799de0f10a6d0068281fca80774812e0d1818ca848171d45384e948f3bb9ead5bbd34e11392b114a01c008c0f0c32ced8105a602e3d68e03c4d268e7ab412692c0451b5163dead9d5a8294d38cc719742f8d94368279ac6c0d23388c1b09166e8d05eae37e064e54f4f513d8296c1a07112c70cf543ae0c6d3c3e6829c20ecd2b0f12d4bcc9b2c8aa5796b58faf9a5faa3165d39065684d965053b168d0e6a4ec3d22eb465414ffd20c24fcf5d9efca4460736bcdd7ab23d12d982db8e2aeb0312e67295fe89347e8cf8f0e493e16e7dcc2c6331d1441a6c6a9b3834ddeb339a369cfd6ebd58f0bf21cbc86d25eb5187a85adfbc1c2725ae50c5b57a95d818d0e016b286731be6e89926eabed586eb3eddf284abe7b7bba9b202beffdee59328dc60cd0884b48c4f030a674810cb35fd2a4eb59f426bb72ddd676505dcb34ccf3f37313efde84a44df17d5672fa7d7171378b175952ddefd61c5e1137c0389669e6b65f7e7b4709420e6066961ad7b6b8cf136e97275c1f571faab2c903ef05144e1e6af0eed3983e4440bc8cc691c77cca5cc76fb5bd6ebb1d5d9b7b608d652de1be75eee15e917b1c57e9d23eb4222d42ac555d1ad369d26e338a02e6bb61e845ec90bc8287f196a79f77908c4dce92332a5738c90960c653c00ccfef02f3aa388b7d1d59d90ef6beeb58fe0db17e9f5ac8f13dccff3398df97ac467b78dd9af3ecc6f17b88fe1e4b397b65705eab7b1719dc0afc6ec9e0566b51374bb99ec1e3b845c2056189ac275d40b931eb6274ce7af6d6a4eb034b2328ea413a56655dab5916e53952779d579584fe533dfb50c5771c5612792c792f7383de6ee6eeb5dc96d5eadc88b7ef83e5a900f58f3ff52f3f05dc57b9afaa72efcba6a1d0f11f00f792ce7ceb72fb3d9bfe37abee7b4175b37b2750ed5d32e5ff2b54bf413cbb0ea8097e22859a0ef0a62c1aef0ddccb9298064a55abd1e51649432cf949a8e5c9f191c279fcf1bc807fb02f3ed253c87bf85c96615b4231909173c626796dc85b508966f1f5835ed10c3e936fac64978a2ccb3f185a5561497d5987b0a742dc80ab231a701d9124e839e0ab1a0ee48a7e4b51a9d97661a9d19a107384197e47c46f4a3b3e7a6f8420a8b8a2d27542a0abab6b813fa43954687571f5aa9ac3eaf22a04c3b7af6501f6367ca0ee6477e5525ad135cfb2c1b52af752bf6d25dee26836785add9154df961995dfdd644ee586d7cfb1e1bf21a0111bdef937b2704cc577220000', 1798511065842);
INSERT INTO public.traces VALUES ('trace_0663bc7d5100be3328da8ac0', 'ws_0663bc7cb9e06cdcb4b2af15', '\x1f8b0800db19336b00ffed575b6fdb3614fe2b9c9edaceb22eb6e54b1c075ddb6540d33dac1932a01a064a3a9238cba422518edba0ff7de750b2133b6e17602bb687203042f15c497ee73be4ad95aa6ac5b535635623a34addd4d0d7158fc1597b568f599ad74b12d298c75a2859e3e7875bcbd878e3e964e4796e100cfd497fe40f863b3532ca945664b8e6450334916b5dce1cc7f3c77db73feefbb389ebfaa4d15405c979a41a3d8b0a2e97d6e71e7b102518b9fd9117047b51525114e4a3528509a261a323b5a1a98247601c5f0a8dc2fba95c09a9a1ba17fb686eced1342663cc7e309ceea51117225edecf236ab456722f8d1f854c1e11f277740c9b38e732832f6cf720e80f8793312a2ec9272e315171b302a94d0a70dd404d27746bad40e7ca689cbfb9fcfbe0689d034fa032813fe0a1c7501aa7b4af4eae57458f97252e96131a9c0dcd7cbf399c5d1527d7a76e7fda132b9e81f3e7a6e8467c2dd26e780351b99d2d65d67be1bc304693bd00b5c82424f6763f4ed6a7d1c0a88d2ddca76d8236c8582542669469f649943d96405a700d3d16553df6a9d6c99e3e622c6b3035d20769fffabe95c64a4a303827c112a0b47921d6b095aaa53026715da5a71524581390b8939847a32405df8ddda91fc0098b8b262270dfe9049eef791e24139e0e601aa427ac06ae77f23640aef0d4d0fd418518590db19d828e733ba1b345addd911fc8572a31494adcec0cb7a0f57d675f0b9c23b9920f644ddd56c599d75a356556211c6c21d1bea9c0eeb0559b343b1db4b1712f5bf0bd539fb022b933eabbecd96f9e77c22e846c366c3309fe0886cfd94b440f5c41f45668673418f707017bf6f6a7cb77173d568825b0738897ea397b95576a058e370a902bf08fbde729af446772b724dc8f8653dcd0fa59e9d94bfb878acb24b41028a1350951125ac6976856dd2cfa0cad030ff64a45a2e58833f7505622908828db306639e480ea3452c9474390c857587775890c4934746bd59aeb86aac877ddc3aa429869dc2ebb0099e99cdcfac3e90e8146a43f96269b5dd921a8725ed5a04f1b9dda93563ba1e345adcb0681ee4fd96b88319e1f30d79ff9c3190ecedf5d6e9753ad3bc65b8b5855727f01f3ef104e149451452fe6c81b7c1731b44cccd05acc3551e9e215e27beeb4e37921e4925550e086a363195a2caf20c52fcc8ecf7a64d572ca82279ccdf956ec142a43c247f905f035cc1dbe983b9de67cc585443b6f7105458c484089b798d329b0b611a17f74c0654dfe852c1bcd245f014e5f630608156e1bfec70943ffa4d672f2827878ee741f73879c626413d1fa7cacf14cc7c3be3b1d8dfe75be350b38bb3ebd6b474fecfbbf645f0434546df97ce1a6f08d48ba464cdbaa1299c082dde7f127aefe6fb87a10741d624be34f5cdd71f505d1d9d7989ad12d1d1919ef3e559c3f9ab9997942a05dcb9364d7b1b6e611b5205de12f5f18a2a7c1eb06ffd15cb2684dd82f788babe85b6373027603b0ac0f545ef1346c5c17a6876a4e1765d722a8f3d7b9ba91e6d5824dcd34b0509af587b2ed371a9308e5fdf0a1be177c27da85dd1313d3947441a5bb44f73e3ace3c477a087670caecb0a71fe9dd11afb1e3b7edfa31ee4d17c53bcf3f6ae98730f956a06813ddc38683e0d802c48c1d233e021507b1f210083877c4e20e395fb772f0654a293d00d45f1bd0e9b7890f0000', 1798511067726);
INSERT INTO public.usage VALUES ('ws_0663bc7cb9e06cdcb4b2af15', '2026-12', 3, 0, 0);
INSERT INTO public.vault_audit VALUES ('use_0663bc7cceefb57a43a1a683', 'ws_0663bc7cb9e06cdcb4b2af15', 1798511059201, 'login_0663bc7cceb080636fb24a69', 'saved', 'http://127.0.7.2:8002', '["password","username"]', 'key_0663bc7ccd521116fdd6bae3');
INSERT INTO public.vault_audit VALUES ('use_0663bc7ceb489e04b42ba7d6', 'ws_0663bc7cb9e06cdcb4b2af15', 1798511061059, 'login_0663bc7cceb080636fb24a69', 'filled', 'http://127.0.7.2:8002', '["username"]', 'session_0663bc7cdf8c3a4e1828336e_aa0bf711');
INSERT INTO public.vault_audit VALUES ('use_0663bc7ceb72e3fca1eb4665', 'ws_0663bc7cb9e06cdcb4b2af15', 1798511061070, 'login_0663bc7cceb080636fb24a69', 'filled', 'http://127.0.7.2:8002', '["password"]', 'session_0663bc7cdf8c3a4e1828336e_aa0bf711');
INSERT INTO public.vault_audit VALUES ('use_0663bc7d0c2db345dc343756', 'ws_0663bc7cb9e06cdcb4b2af15', 1798511063215, 'login_0663bc7cceb080636fb24a69', 'session_kept', 'http://127.0.7.2:8002', '[]', 'session_0663bc7cdf8c3a4e1828336e_aa0bf711');
INSERT INTO public.vault_audit VALUES ('use_0663bc7d34f340526a4d1883', 'ws_0663bc7cb9e06cdcb4b2af15', 1798511065887, 'login_0663bc7cceb080636fb24a69', 'sent', 'http://127.0.7.2:8002', '["password","username"]', 'proving');
INSERT INTO public.vault_audit VALUES ('use_0663bc7d3523a54b162ff506', 'ws_0663bc7cb9e06cdcb4b2af15', 1798511065899, 'login_0663bc7cceb080636fb24a69', 'signed_in', 'http://127.0.7.2:8002', '[]', 'proving');
INSERT INTO public.vault_audit VALUES ('use_0663bc7d3583fa902425e444', 'ws_0663bc7cb9e06cdcb4b2af15', 1798511065924, 'login_0663bc7cceb080636fb24a69', 'session_used', 'http://127.0.7.2:8002', '[]', 'proving');
INSERT INTO public.vault_audit VALUES ('use_0663bc7d3b6956add5027f85', 'ws_0663bc7cb9e06cdcb4b2af15', 1798511066311, 'login_0663bc7cceb080636fb24a69', 'session_used', 'http://127.0.7.2:8002', '[]', 'session_0663bc7d3b3121bce61de10b_aa0bf711');
INSERT INTO public.vault_audit VALUES ('use_0663bc7d5058b93f924af13a', 'ws_0663bc7cb9e06cdcb4b2af15', 1798511067683, 'login_0663bc7cceb080636fb24a69', 'session_kept', 'http://127.0.7.2:8002', '[]', 'session_0663bc7d3b3121bce61de10b_aa0bf711');
INSERT INTO public.vault_audit VALUES ('use_0663bc7d5154d4eee4ae3a09', 'ws_0663bc7cb9e06cdcb4b2af15', 1798511067747, 'login_0663bc7cceb080636fb24a69', 'session_used', 'http://127.0.7.2:8002', '[]', 'proving');
INSERT INTO public.vault_audit VALUES ('use_0663bc7d53369d13890df6f5', 'ws_0663bc7cb9e06cdcb4b2af15', 1798511067870, 'login_0663bc7cceb080636fb24a69', 'session_used', 'http://127.0.7.2:8002', '[]', 'run_0663bc7d53082ad322effb77');
INSERT INTO public.workspaces VALUES ('public', '(public)', 0, NULL);
INSERT INTO public.workspaces VALUES ('ws_0663bc7cb9e06cdcb4b2af15', 'default', 1798511057821, 500);
INSERT INTO public.workspaces VALUES ('ws_0663bc7da4103e2d7fa9c3a4', 'interrupted', 1798511073169, NULL);
ALTER TABLE ONLY dbos.application_versions
    ADD CONSTRAINT application_versions_pkey PRIMARY KEY (version_id);
ALTER TABLE ONLY dbos.application_versions
    ADD CONSTRAINT application_versions_version_name_key UNIQUE (version_name);
ALTER TABLE ONLY dbos.dbos_migrations
    ADD CONSTRAINT dbos_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY dbos.durable_object_state
    ADD CONSTRAINT durable_object_state_pkey PRIMARY KEY (application_name, object_name, object_id, key);
ALTER TABLE ONLY dbos.event_dispatch_kv
    ADD CONSTRAINT event_dispatch_kv_pkey PRIMARY KEY (service_name, workflow_fn_name, key);
ALTER TABLE ONLY dbos.external_objects
    ADD CONSTRAINT external_objects_pkey PRIMARY KEY (store_id, object_key);
ALTER TABLE ONLY dbos.notifications
    ADD CONSTRAINT notifications_pkey PRIMARY KEY (message_uuid);
ALTER TABLE ONLY dbos.operation_outputs
    ADD CONSTRAINT operation_outputs_pkey PRIMARY KEY (workflow_uuid, function_id);
ALTER TABLE ONLY dbos.queues
    ADD CONSTRAINT queues_name_key UNIQUE (name);
ALTER TABLE ONLY dbos.queues
    ADD CONSTRAINT queues_pkey PRIMARY KEY (queue_id);
ALTER TABLE ONLY dbos.streams
    ADD CONSTRAINT streams_pkey PRIMARY KEY (workflow_uuid, key, "offset");
ALTER TABLE ONLY dbos.workflow_events_history
    ADD CONSTRAINT workflow_events_history_pkey PRIMARY KEY (workflow_uuid, function_id, key);
ALTER TABLE ONLY dbos.workflow_events
    ADD CONSTRAINT workflow_events_pkey PRIMARY KEY (workflow_uuid, key);
ALTER TABLE ONLY dbos.workflow_input
    ADD CONSTRAINT workflow_input_pkey PRIMARY KEY (workflow_uuid);
ALTER TABLE ONLY dbos.workflow_output
    ADD CONSTRAINT workflow_output_pkey PRIMARY KEY (workflow_uuid);
ALTER TABLE ONLY dbos.workflow_schedules
    ADD CONSTRAINT workflow_schedules_pkey PRIMARY KEY (schedule_id);
ALTER TABLE ONLY dbos.workflow_schedules
    ADD CONSTRAINT workflow_schedules_schedule_name_key UNIQUE (schedule_name);
ALTER TABLE ONLY dbos.workflow_status
    ADD CONSTRAINT workflow_status_pkey PRIMARY KEY (workflow_uuid);
ALTER TABLE ONLY public.adoptions
    ADD CONSTRAINT adoptions_pkey PRIMARY KEY (workspace_id, capability_id);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.allowed_hosts
    ADD CONSTRAINT allowed_hosts_pkey PRIMARY KEY (rule);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_digest_key UNIQUE (digest);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.capabilities
    ADD CONSTRAINT capabilities_pkey PRIMARY KEY (workspace_id, id);
ALTER TABLE ONLY public.changes
    ADD CONSTRAINT changes_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.discoveries
    ADD CONSTRAINT discoveries_pkey PRIMARY KEY (principal_id);
ALTER TABLE ONLY public.embeddings
    ADD CONSTRAINT embeddings_pkey PRIMARY KEY (revision_id, model);
ALTER TABLE ONLY public.files
    ADD CONSTRAINT files_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.indexings
    ADD CONSTRAINT indexings_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.job_log
    ADD CONSTRAINT job_log_pkey PRIMARY KEY (job_id, seq);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.kept_sessions
    ADD CONSTRAINT kept_sessions_pkey PRIMARY KEY (login_id, origin);
ALTER TABLE ONLY public.logins
    ADD CONSTRAINT logins_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.nodes
    ADD CONSTRAINT nodes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.paces
    ADD CONSTRAINT paces_pkey PRIMARY KEY (site);
ALTER TABLE ONLY public.publications
    ADD CONSTRAINT publications_pkey PRIMARY KEY (capability_id);
ALTER TABLE ONLY public.revisions
    ADD CONSTRAINT revisions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.sign_ins
    ADD CONSTRAINT sign_ins_pkey PRIMARY KEY (workspace_id, origin);
ALTER TABLE ONLY public.tickets
    ADD CONSTRAINT tickets_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY public.traces
    ADD CONSTRAINT traces_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.turns
    ADD CONSTRAINT turns_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.usage
    ADD CONSTRAINT usage_pkey PRIMARY KEY (workspace_id, month);
ALTER TABLE ONLY public.vault_audit
    ADD CONSTRAINT vault_audit_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.workspaces
    ADD CONSTRAINT workspaces_name_key UNIQUE (name);
ALTER TABLE ONLY public.workspaces
    ADD CONSTRAINT workspaces_pkey PRIMARY KEY (id);
CREATE INDEX idx_application_versions_owner_timestamp ON dbos.application_versions USING btree (application_name, version_timestamp DESC);
CREATE INDEX idx_application_versions_timestamp ON dbos.application_versions USING btree (version_timestamp DESC);
CREATE INDEX idx_external_objects_store_created_at ON dbos.external_objects USING btree (store_id, created_at);
CREATE INDEX idx_operation_outputs_completed_at_function_name_v2 ON dbos.operation_outputs USING btree (completed_at_epoch_ms, function_name) INCLUDE (application_name);
CREATE INDEX idx_operation_outputs_retention ON dbos.operation_outputs USING btree (retention_timestamp);
CREATE INDEX idx_workflow_input_retention ON dbos.workflow_input USING btree (retention_timestamp);
CREATE INDEX idx_workflow_output_retention ON dbos.workflow_output USING btree (retention_timestamp);
CREATE INDEX idx_workflow_status_archive_pending ON dbos.workflow_status USING btree (application_name, completed_at, workflow_uuid) WHERE (archive_pending IS TRUE);
CREATE INDEX idx_workflow_status_attributes ON dbos.workflow_status USING gin (attributes) WHERE (attributes IS NOT NULL);
CREATE INDEX idx_workflow_status_completed_at ON dbos.workflow_status USING btree (completed_at) WHERE (completed_at IS NOT NULL);
CREATE INDEX idx_workflow_status_deadline_v2 ON dbos.workflow_status USING btree (workflow_deadline_epoch_ms) WHERE ((status = ANY (ARRAY['ENQUEUED'::text, 'PENDING'::text, 'DELAYED'::text, 'SUSPENDED'::text])) AND (workflow_deadline_epoch_ms IS NOT NULL));
CREATE INDEX idx_workflow_status_delayed ON dbos.workflow_status USING btree (delay_until_epoch_ms) WHERE (status = 'DELAYED'::text);
CREATE INDEX idx_workflow_status_failed ON dbos.workflow_status USING btree (status, created_at) WHERE (status = ANY (ARRAY['ERROR'::text, 'CANCELLED'::text, 'MAX_RECOVERY_ATTEMPTS_EXCEEDED'::text]));
CREATE INDEX idx_workflow_status_forked_from ON dbos.workflow_status USING btree (forked_from) WHERE (forked_from IS NOT NULL);
CREATE INDEX idx_workflow_status_in_flight_v2 ON dbos.workflow_status USING btree (queue_name, status, priority, created_at) INCLUDE (application_name) WHERE (status = ANY (ARRAY['ENQUEUED'::text, 'PENDING'::text]));
CREATE INDEX idx_workflow_status_object ON dbos.workflow_status USING btree (object_name, created_at) INCLUDE (application_name) WHERE (object_name IS NOT NULL);
CREATE INDEX idx_workflow_status_object_id ON dbos.workflow_status USING btree (object_id, created_at) INCLUDE (application_name) WHERE (object_id IS NOT NULL);
CREATE INDEX idx_workflow_status_parent_workflow_id ON dbos.workflow_status USING btree (parent_workflow_id) WHERE (parent_workflow_id IS NOT NULL);
CREATE INDEX idx_workflow_status_partition_dequeue_v3 ON dbos.workflow_status USING btree (queue_name, status, queue_partition_key, priority, created_at, workflow_uuid) INCLUDE (application_name) WHERE ((status = ANY (ARRAY['ENQUEUED'::text, 'PENDING'::text])) AND (queue_partition_key IS NOT NULL));
CREATE INDEX idx_workflow_status_pending ON dbos.workflow_status USING btree (created_at) WHERE (status = 'PENDING'::text);
CREATE INDEX idx_workflow_status_rate_limited ON dbos.workflow_status USING btree (queue_name, started_at_epoch_ms) WHERE (rate_limited = true);
CREATE INDEX idx_workflow_status_schedule_name ON dbos.workflow_status USING btree (schedule_name) WHERE (schedule_name IS NOT NULL);
CREATE INDEX idx_workflow_status_started_at ON dbos.workflow_status USING btree (started_at_epoch_ms) WHERE (started_at_epoch_ms IS NOT NULL);
CREATE INDEX idx_workflow_status_suspended ON dbos.workflow_status USING btree (delay_until_epoch_ms) WHERE (status = 'SUSPENDED'::text);
CREATE INDEX idx_workflow_topic ON dbos.notifications USING btree (destination_uuid, topic);
CREATE UNIQUE INDEX uq_application_versions_owner_version ON dbos.application_versions USING btree (application_name, version_name) WHERE (application_name IS NOT NULL);
CREATE UNIQUE INDEX uq_application_versions_unclaimed_version ON dbos.application_versions USING btree (version_name) WHERE (application_name IS NULL);
CREATE UNIQUE INDEX uq_workflow_status_dedup_id ON dbos.workflow_status USING btree (queue_name, deduplication_id) WHERE (deduplication_id IS NOT NULL);
CREATE INDEX workflow_status_created_at_index ON dbos.workflow_status USING btree (created_at);
CREATE INDEX capabilities_by_signature ON public.capabilities USING btree (workspace_id, signature);
CREATE INDEX capabilities_by_site ON public.capabilities USING btree (workspace_id, site);
CREATE UNIQUE INDEX capabilities_by_tool ON public.capabilities USING btree (workspace_id, tool_name);
CREATE INDEX jobs_by_age ON public.jobs USING btree (workspace_id, started_at);
CREATE INDEX jobs_by_status ON public.jobs USING btree (status);
CREATE INDEX logins_by_origin ON public.logins USING btree (workspace_id, origin);
CREATE UNIQUE INDEX revisions_by_capability ON public.revisions USING btree (workspace_id, capability_id, number);
CREATE INDEX runs_by_capability ON public.runs USING btree (workspace_id, capability_id, id);
CREATE INDEX runs_by_change ON public.runs USING btree (updated_at);
CREATE UNIQUE INDEX runs_by_claim ON public.runs USING btree (claim) WHERE (claim IS NOT NULL);
CREATE UNIQUE INDEX runs_by_idempotency_key ON public.runs USING btree (workspace_id, idempotency_key) WHERE (idempotency_key IS NOT NULL);
CREATE INDEX runs_by_status ON public.runs USING btree (status, id);
CREATE INDEX runs_by_workspace ON public.runs USING btree (workspace_id, id);
CREATE INDEX tickets_by_age ON public.tickets USING btree (kind, expires_at);
CREATE INDEX vault_audit_by_workspace ON public.vault_audit USING btree (workspace_id, id);
ALTER TABLE ONLY dbos.notifications
    ADD CONSTRAINT notifications_destination_uuid_fkey FOREIGN KEY (destination_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY dbos.streams
    ADD CONSTRAINT streams_workflow_uuid_fkey FOREIGN KEY (workflow_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY dbos.workflow_events_history
    ADD CONSTRAINT workflow_events_history_workflow_uuid_fkey FOREIGN KEY (workflow_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY dbos.workflow_events
    ADD CONSTRAINT workflow_events_workflow_uuid_fkey FOREIGN KEY (workflow_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY public.adoptions
    ADD CONSTRAINT adoptions_capability_id_fkey FOREIGN KEY (capability_id) REFERENCES public.publications(capability_id) ON DELETE CASCADE;
ALTER TABLE ONLY public.adoptions
    ADD CONSTRAINT adoptions_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES public.workspaces(id);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES public.workspaces(id);
ALTER TABLE ONLY public.capabilities
    ADD CONSTRAINT capabilities_revision_id_fkey FOREIGN KEY (revision_id) REFERENCES public.revisions(id);
ALTER TABLE ONLY public.capabilities
    ADD CONSTRAINT capabilities_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES public.workspaces(id);
ALTER TABLE ONLY public.embeddings
    ADD CONSTRAINT embeddings_revision_id_fkey FOREIGN KEY (revision_id) REFERENCES public.revisions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.files
    ADD CONSTRAINT files_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES public.workspaces(id);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_key_id_fkey FOREIGN KEY (key_id) REFERENCES public.api_keys(id);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_revision_id_fkey FOREIGN KEY (revision_id) REFERENCES public.revisions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.indexings
    ADD CONSTRAINT indexings_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES public.workspaces(id);
ALTER TABLE ONLY public.job_log
    ADD CONSTRAINT job_log_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.jobs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES public.workspaces(id);
ALTER TABLE ONLY public.kept_sessions
    ADD CONSTRAINT kept_sessions_login_id_fkey FOREIGN KEY (login_id) REFERENCES public.logins(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.kept_sessions
    ADD CONSTRAINT kept_sessions_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES public.workspaces(id);
ALTER TABLE ONLY public.logins
    ADD CONSTRAINT logins_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES public.workspaces(id);
ALTER TABLE ONLY public.publications
    ADD CONSTRAINT publications_publisher_fkey FOREIGN KEY (publisher) REFERENCES public.workspaces(id);
ALTER TABLE ONLY public.revisions
    ADD CONSTRAINT revisions_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES public.workspaces(id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES public.workspaces(id);
ALTER TABLE ONLY public.sign_ins
    ADD CONSTRAINT sign_ins_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES public.workspaces(id);
ALTER TABLE ONLY public.tickets
    ADD CONSTRAINT tickets_key_id_fkey FOREIGN KEY (key_id) REFERENCES public.api_keys(id);
ALTER TABLE ONLY public.traces
    ADD CONSTRAINT traces_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES public.workspaces(id);
ALTER TABLE ONLY public.turns
    ADD CONSTRAINT turns_node_id_fkey FOREIGN KEY (node_id) REFERENCES public.nodes(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.usage
    ADD CONSTRAINT usage_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES public.workspaces(id);
ALTER TABLE ONLY public.vault_audit
    ADD CONSTRAINT vault_audit_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES public.workspaces(id);
