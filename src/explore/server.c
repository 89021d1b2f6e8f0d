// Implements the HTTP server. It compiles and runs what it is sent, so it accepts only requests
// that carry the token and come from its own page.
#include "explore/explore.h"
#include "support/process.h"

#include <arpa/inet.h>
#include <errno.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CONNECTIONS = 32, IDLE_SECONDS = 60, CHUNK_BYTES = 65536 };
enum { FIRST_USUAL_PORT = 20000, USUAL_PORTS = 6997 };

static struct MHD_Daemon *server;

// The route without an answer streams a program's output.
static const struct route {
    const char *path;
    json_t *(*answer)(const job *work);
} routes[] = {
    {"/file", answer_file}, {"/build", answer_build}, {"/show", answer_show}, {"/run", NULL}};

static enum MHD_Result queue(struct MHD_Connection *link, unsigned status, const char *type,
                             struct MHD_Response *response) {
    if (!response)
        return MHD_NO;
    const char *const headers[][2] = {{"Content-Type", type},
                                      {"Cache-Control", "no-store"},
                                      {"Referrer-Policy", "same-origin"},
                                      {"X-Content-Type-Options", "nosniff"},
                                      {"X-Frame-Options", "DENY"}};
    for (size_t i = 0; i < LENGTH(headers); i++)
        MHD_add_response_header(response, headers[i][0], headers[i][1]);
    enum MHD_Result result = MHD_queue_response(link, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result respond(struct MHD_Connection *link, unsigned status, const char *type,
                               const char *text) {
    return queue(link, status, type,
                 MHD_create_response_from_buffer(strlen(text), (void *)(uintptr_t)text,
                                                 MHD_RESPMEM_MUST_COPY));
}

static enum MHD_Result refuse(struct MHD_Connection *link, unsigned status, const char *cause) {
    return respond(link, status, "text/plain; charset=utf-8", cause);
}

static const char *header(struct MHD_Connection *link, const char *name) {
    return MHD_lookup_connection_value(link, MHD_HEADER_KIND, name);
}

// Any other host name could be DNS rebinding. The port is not checked, since SSH may forward it.
static bool is_loopback(const char *host) {
    size_t length = host ? strcspn(host, ":") : 0;
    return length == strlen("localhost") &&
           (strncasecmp(host, "localhost", length) == 0 || strncmp(host, "127.0.0.1", length) == 0);
}

// The comparison takes constant time, so that timing reveals nothing of the token.
static bool is_token(const session *own, const char *given) {
    if (!given || strlen(given) != TOKEN_DIGITS)
        return false;
    int difference = 0;
    for (size_t i = 0; i < TOKEN_DIGITS; i++)
        difference |= given[i] ^ own->token[i];
    return !difference;
}

static const char *check_sender(const session *own, struct MHD_Connection *link, bool is_post) {
    const char *host = header(link, "Host"), *origin = header(link, "Origin");
    if (!is_loopback(host))
        return "The host must be 127.0.0.1 or localhost.";
    if (origin &&
        (!starts_with(origin, "http://") || strcasecmp(origin + strlen("http://"), host) != 0))
        return "The request comes from another page.";
    const char *token = is_post ? header(link, "X-Ferry-Token")
                                : MHD_lookup_connection_value(link, MHD_GET_ARGUMENT_KIND, "token");
    return is_token(own, token) ? NULL
                                : "Use the address that `ferry explore` has printed, with its "
                                  "token. Each start prints a new one.";
}

// The page has the file as it is now, or as it was at the start if it can no longer be read.
static enum MHD_Result send_page(const session *own, struct MHD_Connection *link) {
    json_t *state = read_source(own);
    json_object_update_missing_new(state, json_deep_copy(own->start));
    SCOPED(buffer) page = {0};
    write_page(state, &page);
    json_decref(state);
    return respond(link, MHD_HTTP_OK, "text/html; charset=utf-8", buffer_text(&page));
}

static enum MHD_Result send_json(struct MHD_Connection *link, json_t *answer) {
    char *text = json_dumps(answer, JSON_COMPACT);
    enum MHD_Result result = text ? respond(link, MHD_HTTP_OK, "application/json", text)
                                  : refuse(link, MHD_HTTP_INTERNAL_SERVER_ERROR, "out of memory");
    free(text);
    json_decref(answer);
    return result;
}

static ssize_t read_stream(void *running, uint64_t position, char *bytes, size_t room) {
    (void)position;
    size_t count = program_read(running, bytes, room);
    return count ? (ssize_t)count : MHD_CONTENT_READER_END_OF_STREAM;
}

static void close_stream(void *running) {
    program_free(running);
}

// A program may be silent for longer than a connection may otherwise be idle.
static enum MHD_Result send_stream(struct MHD_Connection *link, program *running,
                                   unsigned seconds) {
    MHD_set_connection_option(link, MHD_CONNECTION_OPTION_TIMEOUT, seconds + IDLE_SECONDS);
    struct MHD_Response *response = MHD_create_response_from_callback(
        MHD_SIZE_UNKNOWN, CHUNK_BYTES, read_stream, running, close_stream);
    if (!response)
        program_free(running);
    return queue(link, MHD_HTTP_OK, "application/octet-stream", response);
}

// Closing the connection stops the work, which is how the page cancels a compile or a run.
static enum MHD_Result send_answer(const session *own, struct MHD_Connection *link,
                                   const struct route *route, span body) {
    SCOPED(question) asked = {0};
    const char *problem = question_read(body, &asked);
    if (problem)
        return refuse(link, MHD_HTTP_BAD_REQUEST, problem);
    int client = MHD_get_connection_info(link, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    job work = {own, &asked, {seconds_now() + own->seconds, client}};
    return route->answer ? send_json(link, route->answer(&work))
                         : send_stream(link, program_start(&work), own->seconds);
}

static const struct route *route_for(const char *path) {
    for (size_t i = 0; i < LENGTH(routes); i++)
        if (strcmp(path, routes[i].path) == 0)
            return &routes[i];
    return NULL;
}

static enum MHD_Result begin(const session *own, struct MHD_Connection *link, const char *path,
                             const char *method, void **body) {
    bool is_post = strcmp(method, "POST") == 0;
    const char *problem = check_sender(own, link, is_post),
               *length = header(link, "Content-Length");
    if (problem)
        return refuse(link, MHD_HTTP_FORBIDDEN, problem);
    if (strcmp(method, "GET") == 0 && strcmp(path, "/") == 0)
        return send_page(own, link);
    if (!is_post || !route_for(path))
        return refuse(link, MHD_HTTP_NOT_FOUND, "There is no such page.");
    if (length && strtoull(length, NULL, 10) > MAX_REQUEST_BYTES)
        return refuse(link, MHD_HTTP_CONTENT_TOO_LARGE, "The request is larger than 2 MiB.");
    *body = allocate(1, sizeof(buffer));
    return MHD_YES;
}

// libmicrohttpd calls this for the headers, for each chunk of the body, and at the body's end.
static enum MHD_Result handle(void *own, struct MHD_Connection *link, const char *path,
                              const char *method, const char *version, const char *chunk,
                              size_t *chunk_bytes, void **state) {
    (void)version;
    buffer *body = *state;
    if (!body)
        return begin(own, link, path, method, state);
    if (!*chunk_bytes)
        return send_answer(own, link, route_for(path), buffer_span(body));
    buffer_append(body, chunk, *chunk_bytes);
    *chunk_bytes = 0;
    return body->size > MAX_REQUEST_BYTES ? MHD_NO : MHD_YES;
}

static void free_body(void *unused, struct MHD_Connection *link, void **state,
                      enum MHD_RequestTerminationCode cause) {
    (void)unused, (void)link, (void)cause;
    if (*state)
        buffer_free(*state);
    free(*state);
}

// A browser keeps drafts for each port, so a file gets the same one each time. The range lies above
// the ports that browsers refuse, and below those that Linux hands out.
static unsigned usual_port(const session *own) {
    const json_t *path = json_object_get(json_object_get(own->start, "server"), "path");
    unsigned hash = 0;
    for (const char *letter = json_string_value(path); *letter; letter++)
        hash = (hash * 31 + (unsigned char)*letter) % USUAL_PORTS;
    return FIRST_USUAL_PORT + hash;
}

static bool listen_on(const session *own, unsigned port) {
    struct sockaddr_in address = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}, {0}};
    server = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD, (uint16_t)port, NULL, NULL,
        handle, (void *)(uintptr_t)own, MHD_OPTION_SOCK_ADDR, &address, MHD_OPTION_CONNECTION_LIMIT,
        (unsigned)MAX_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
        MHD_OPTION_NOTIFY_COMPLETED, free_body, NULL, MHD_OPTION_END);
    return server != NULL;
}

unsigned serve(const session *own, unsigned port) {
    if ((port || !listen_on(own, usual_port(own))) && !listen_on(own, port))
        die("cannot listen on port %u: %s", port, strerror(errno));
    return MHD_get_daemon_info(server, MHD_DAEMON_INFO_BIND_PORT)->port;
}

void stop_serving(void) {
    stop_children();
    MHD_stop_daemon(server);
}
