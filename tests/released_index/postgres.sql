CREATE TABLE public.faces (
    id integer NOT NULL,
    photo_id integer NOT NULL,
    x integer NOT NULL,
    y integer NOT NULL,
    w integer NOT NULL,
    h integer NOT NULL,
    yaw double precision,
    pitch double precision,
    roll double precision,
    uncertainty double precision,
    score double precision NOT NULL,
    points json,
    residual double precision,
    cell integer,
    qw double precision,
    qx double precision,
    qy double precision,
    qz double precision
);
CREATE SEQUENCE public.faces_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.faces_id_seq OWNED BY public.faces.id;
CREATE TABLE public.indexer_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.photos (
    id integer NOT NULL,
    path bytea NOT NULL,
    size bigint NOT NULL,
    stamp bigint NOT NULL,
    recipe_id integer NOT NULL,
    width integer,
    height integer,
    problem text,
    retry boolean NOT NULL,
    digest bytea,
    missing boolean DEFAULT false NOT NULL,
    face_count integer
);
CREATE SEQUENCE public.photos_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.photos_id_seq OWNED BY public.photos.id;
CREATE TABLE public.recipes (
    id integer NOT NULL,
    method text NOT NULL,
    models text NOT NULL,
    settings text NOT NULL
);
CREATE SEQUENCE public.recipes_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.recipes_id_seq OWNED BY public.recipes.id;
CREATE TABLE public.roots (
    path bytea NOT NULL,
    mount bytea NOT NULL
);
CREATE TABLE public.unreachable (
    path bytea NOT NULL,
    problem text NOT NULL
);
ALTER TABLE ONLY public.faces ALTER COLUMN id SET DEFAULT nextval('public.faces_id_seq'::regclass);
ALTER TABLE ONLY public.photos ALTER COLUMN id SET DEFAULT nextval('public.photos_id_seq'::regclass);
ALTER TABLE ONLY public.recipes ALTER COLUMN id SET DEFAULT nextval('public.recipes_id_seq'::regclass);
INSERT INTO public.faces VALUES (1, 1, 168, 61, 92, 116, -0.1, -5.7, -1.2, 3.8, 0.9994, '[[191.9, 106.3], [233.3, 105.5], [213.1, 130.7], [193.6, 145.6], [233.6, 144.9], [213.6, 150.8]]', NULL, 5049, 0.9987075300961387, 0.04970950163129377, 0.0013922086458424937, -0.010502215572203082);
INSERT INTO public.faces VALUES (2, 2, 178, 61, 94, 113, -0.2, -5, 2.7, 3.9, 0.9992, '[[204.0, 101.1], [245.5, 103.0], [223.6, 126.8], [203.6, 140.7], [243.5, 142.8], [222.9, 147.5]]', NULL, 5049, 0.9987711883786023, 0.043648293913006134, 0.0007155222674081335, 0.0234611962858519);
INSERT INTO public.faces VALUES (3, 4, 178, 62, 93, 112, -0.2, -4.8, 2.8, 3.9, 0.9992, '[[204.2, 101.4], [245.4, 103.3], [224.0, 127.1], [203.6, 140.8], [243.5, 142.8], [223.1, 147.5]]', NULL, 5049, 0.9988248460966671, 0.04190569442656844, 0.0007201650011596501, 0.024337644852526444);
INSERT INTO public.faces VALUES (4, 4, 752, 61, 91, 113, 0.3, -5.6, -3.2, 3.8, 0.9991, '[[778.1, 103.8], [818.9, 101.5], [799.8, 127.6], [780.5, 143.0], [820.4, 140.8], [800.7, 147.8]]', NULL, 5049, 0.9984168671822612, 0.04890356799098664, -0.0012498849194506043, -0.027760370159602595);
INSERT INTO public.faces VALUES (5, 6, 179, 61, 94, 113, -0.5, -5.4, 3.1, 3.8, 0.9993, '[[204.2, 101.3], [245.7, 103.5], [223.7, 127.2], [203.4, 141.0], [243.2, 143.3], [222.7, 147.9]]', NULL, 5049, 0.9985204362782272, 0.04720665969066573, 0.0030826861386651517, 0.02681355369508067);
INSERT INTO public.faces VALUES (6, 7, 178, 62, 93, 112, -0.2, -4.8, 2.8, 3.9, 0.9992, '[[204.2, 101.4], [245.4, 103.3], [224.0, 127.1], [203.6, 140.8], [243.5, 142.8], [223.1, 147.5]]', NULL, 5049, 0.9988248460966671, 0.04190569442656844, 0.0007201650011596501, 0.024337644852526444);
INSERT INTO public.faces VALUES (7, 7, 752, 61, 91, 113, 0.3, -5.6, -3.2, 3.8, 0.9991, '[[778.1, 103.8], [818.9, 101.5], [799.8, 127.6], [780.5, 143.0], [820.4, 140.8], [800.7, 147.8]]', NULL, 5049, 0.9984168671822612, 0.04890356799098664, -0.0012498849194506043, -0.027760370159602595);
INSERT INTO public.faces VALUES (8, 8, 155, 70, 94, 110, 0.6, -4.8, -7, 3.9, 0.9992, '[[178.4, 112.8], [219.1, 107.8], [201.8, 134.4], [184.5, 151.3], [223.6, 146.6], [204.5, 154.6]]', NULL, 5049, 0.9972589799028171, 0.04211634180275268, -0.002665200981010122, -0.060775303043894016);
INSERT INTO public.faces VALUES (9, 9, 208, 58, 93, 112, -1.7, -5.1, 15.1, 3.7, 0.9991, '[[237.6, 94.1], [277.3, 104.7], [251.1, 123.3], [228.7, 132.5], [267.0, 142.8], [246.1, 143.1]]', NULL, 5049, 0.9903266804214117, 0.04604786644325779, 0.008846467568941693, 0.13059249615917023);
INSERT INTO public.faces VALUES (10, 10, 304, 107, 122, 109, -5.7, -2.2, 65.4, 4.1, 0.9961, '[[367.9, 138.2], [385.4, 176.0], [354.0, 167.4], [332.4, 155.5], [349.3, 191.9], [335.9, 175.9]]', NULL, 4950, 0.8408307239573795, 0.042991413976755474, 0.031474956858354594, 0.5386694339428895);
INSERT INTO public.faces VALUES (11, 11, 178, 62, 93, 112, -0.2, -4.8, 2.8, 3.9, 0.9992, '[[204.2, 101.4], [245.4, 103.3], [224.0, 127.1], [203.6, 140.8], [243.5, 142.8], [223.1, 147.5]]', NULL, 5049, 0.9988248460966671, 0.04190569442656844, 0.0007201650011596501, 0.024337644852526444);
INSERT INTO public.faces VALUES (12, 11, 752, 61, 91, 113, 0.3, -5.6, -3.2, 3.8, 0.9991, '[[778.1, 103.8], [818.9, 101.5], [799.8, 127.6], [780.5, 143.0], [820.4, 140.8], [800.7, 147.8]]', NULL, 5049, 0.9984168671822612, 0.04890356799098664, -0.0012498849194506043, -0.027760370159602595);
INSERT INTO public.faces VALUES (17, 16, 180, 63, 89, 109, 4, NULL, 3.9, NULL, 0.9993, NULL, NULL, 5199, NULL, NULL, NULL, NULL);
INSERT INTO public.faces VALUES (20, 20, 134, 80, 92, 111, 1.5, -5, -16.9, 3.8, 0.9988, '[[154.1, 128.4], [193.9, 116.2], [181.4, 145.9], [167.1, 165.7], [205.4, 154.2], [187.6, 165.5]]', 4, 5049, 0.9882022671525219, 0.04506381620098573, -0.006526020593758379, -0.1462290761758043);
INSERT INTO public.faces VALUES (21, 21, 180, 64, 90, 109, -0.4, -5, 2.6, 3.8, 0.9995, '[[204.3, 101.8], [245.3, 103.6], [223.6, 127.0], [203.9, 140.8], [243.1, 142.7], [223.0, 147.3]]', 3.9, 5049, 0.998788445281557, 0.04368701266415364, 0.002496829920175749, 0.02251338128496165);
INSERT INTO public.indexer_version VALUES ('0002');
INSERT INTO public.photos VALUES (1, '\x2f7372762f6c696e6b65642f6661722e6a7067', 42015, 2230584381093828224, 1, 512, 512, NULL, false, '\x15b64cc7e4399cd9da4da54fea788542', false, 1);
INSERT INTO public.photos VALUES (2, '\x2f7372762f70686f746f732f612e6a7067', 40240, 2230584380624930272, 1, 512, 512, NULL, false, '\x09a1dfb2d2cf069017325638871b907a', false, 1);
INSERT INTO public.photos VALUES (3, '\x2f7372762f70686f746f732f62726f6b656e2e6a7067', 6, 2230584381432513024, 1, NULL, NULL, 'not an image in a supported format', false, NULL, false, NULL);
INSERT INTO public.photos VALUES (4, '\x2f7372762f70686f746f732f636166e92e6a7067', 79768, 2230584380908453248, 1, 1024, 512, NULL, false, '\x94c5547a8e75cfd69b63f6ba356fab65', false, 2);
INSERT INTO public.photos VALUES (5, '\x2f7372762f70686f746f732f636f666665652e6a7067', 41606, 2230584381392930272, 1, 600, 400, NULL, false, '\x85293157a7cf2d00838fdaf366ba7838', false, 0);
INSERT INTO public.photos VALUES (6, '\x2f7372762f70686f746f732f6375742e6a7067', 20000, 2230584381434976864, 1, 512, 512, 'cut short, and analysed as far as it goes', false, '\x27bbd76acc2d4fb447d5cd96f183d478', false, 1);
INSERT INTO public.photos VALUES (10, '\x2f7372762f70686f746f732f6c79696e672e6a7067', 41655, 2230584380960939392, 1, 512, 512, NULL, false, '\x351dd20dfb0626c800df676fbab91986', false, 1);
INSERT INTO public.photos VALUES (11, '\x2f7372762f70686f746f732f706169722e6a7067', 79768, 2230584380894933216, 1, 1024, 512, NULL, false, '\x94c5547a8e75cfd69b63f6ba356fab65', false, 2);
INSERT INTO public.photos VALUES (16, '\x2f7372762f7363616e732f612e6a7067', 40240, 2230584380729732000, 3, 512, 512, NULL, false, '\x09a1dfb2d2cf069017325638871b907a', false, 1);
INSERT INTO public.photos VALUES (9, '\x2f7372762f70686f746f732f6c6f636b65642e6a7067', 43302, 2230584381008930272, 1, 512, 512, 'Permission denied', true, '\x66433c577c00be031fd80dfdf94f4d5d', false, 1);
INSERT INTO public.photos VALUES (17, '\x2f7372762f70686f746f732f6e6576657220726561642e6a7067', 41818, 2230584419037720384, 1, NULL, NULL, 'Permission denied', true, NULL, false, NULL);
INSERT INTO public.photos VALUES (7, '\x2f7372762f70686f746f732f676f6e6520636f70792e6a7067', 79768, 2230584380913174752, 1, 1024, 512, NULL, false, '\x94c5547a8e75cfd69b63f6ba356fab65', true, 2);
INSERT INTO public.photos VALUES (8, '\x2f7372762f70686f746f732f676f6e652e6a7067', 42518, 2230584381003107936, 1, 512, 512, NULL, false, '\x60236a7ce23758e683d287b7b95f41c5', true, 1);
INSERT INTO public.photos VALUES (20, '\x2f7372762f70686f746f732f747269702f622e6a7067', 42307, 2230584381140299264, 2, 512, 512, NULL, false, '\x90185240aa62e04abff5aaa051c4b7f2', false, 1);
INSERT INTO public.photos VALUES (21, '\x2f7372762f70686f746f732f747269702f636f70792e6a7067', 40240, 2230584380725160256, 2, 512, 512, NULL, false, '\x09a1dfb2d2cf069017325638871b907a', false, 1);
INSERT INTO public.recipes VALUES (1, 'net', '{"detector.onnx": "72f8b12fc22180b816db669371be10896d020c49227395f2ee65661e263b1a14", "confirmer.onnx": "0b1e8e222899f8db4a868b603f0f914a63f4c19e92356261f875d52e1a04d1fb", "face.onnx": "d798bc70381c883678c5ac53cfd6ae0e2239c460bb0e9f73c2f815bfff023022"}', '{"min_face": 40.0, "version": 2}');
INSERT INTO public.recipes VALUES (2, 'pso', '{"detector.onnx": "72f8b12fc22180b816db669371be10896d020c49227395f2ee65661e263b1a14", "confirmer.onnx": "0b1e8e222899f8db4a868b603f0f914a63f4c19e92356261f875d52e1a04d1fb", "face.onnx": "d798bc70381c883678c5ac53cfd6ae0e2239c460bb0e9f73c2f815bfff023022", "shape.npz": "9db94bc262fed6086decf1438f13ce0642c1a3426c9389985c4ca5f837e754d1"}', '{"min_face": null, "version": 2}');
INSERT INTO public.recipes VALUES (3, 'triangle', '{"detector.onnx": "72f8b12fc22180b816db669371be10896d020c49227395f2ee65661e263b1a14", "confirmer.onnx": "0b1e8e222899f8db4a868b603f0f914a63f4c19e92356261f875d52e1a04d1fb", "skin.npy": "9db362db246a4c1954612959d01d44e969fcd7a2c8ccbaf843b67e9d6b2e2e87", "eye.onnx": "91ee0ceff5f9ce6f941bd63fb28b6b7640523e69cd63e6fc325cbce160ea08c9", "mouth.onnx": "b40a3df9d1353e8962d68d8f1fcfc316acbb24a859f6bfebb165b32753513856"}', '{"min_face": null, "version": 2}');
INSERT INTO public.roots VALUES ('\x2f7372762f70686f746f73', '\x2f737276');
INSERT INTO public.roots VALUES ('\x2f7372762f6c696e6b6564', '\x2f737276');
INSERT INTO public.roots VALUES ('\x2f7372762f70686f746f732f74726970', '\x2f737276');
INSERT INTO public.roots VALUES ('\x2f7372762f7363616e73', '\x2f737276');
INSERT INTO public.unreachable VALUES ('\x2f7372762f70686f746f732f70726976617465', 'Permission denied');
SELECT pg_catalog.setval('public.faces_id_seq', 21, true);
SELECT pg_catalog.setval('public.photos_id_seq', 21, true);
SELECT pg_catalog.setval('public.recipes_id_seq', 3, true);
ALTER TABLE ONLY public.indexer_version
    ADD CONSTRAINT indexer_version_pkey PRIMARY KEY (version_num);
ALTER TABLE ONLY public.faces
    ADD CONSTRAINT pk_faces PRIMARY KEY (id);
ALTER TABLE ONLY public.photos
    ADD CONSTRAINT pk_photos PRIMARY KEY (id);
ALTER TABLE ONLY public.recipes
    ADD CONSTRAINT pk_recipes PRIMARY KEY (id);
ALTER TABLE ONLY public.roots
    ADD CONSTRAINT pk_roots PRIMARY KEY (path);
ALTER TABLE ONLY public.photos
    ADD CONSTRAINT uq_photos_path UNIQUE (path);
ALTER TABLE ONLY public.recipes
    ADD CONSTRAINT uq_recipes_method UNIQUE (method, models, settings);
CREATE INDEX ix_faces_photo_id ON public.faces USING btree (photo_id);
CREATE INDEX ix_faces_pose ON public.faces USING btree (cell, roll, yaw, pitch, qw, qx, qy, qz);
CREATE INDEX ix_photos_digest ON public.photos USING btree (digest);
CREATE INDEX ix_photos_missing ON public.photos USING btree (path) WHERE (missing = true);
CREATE INDEX ix_photos_size ON public.photos USING btree (size);
ALTER TABLE ONLY public.faces
    ADD CONSTRAINT fk_faces_photo_id FOREIGN KEY (photo_id) REFERENCES public.photos(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.photos
    ADD CONSTRAINT fk_photos_recipe_id FOREIGN KEY (recipe_id) REFERENCES public.recipes(id);
