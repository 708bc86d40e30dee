/* A login program (docs/login.md). It prompts on standard error, and answers with one line on standard output.
 * Under the launcher's window it asks for a form instead, and is run again with the answers as its input. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kMaxField = 200 };

/* Returns 0 if the player typed nothing. */
static int ask(const char* prompt, char* reply) {
  fputs(prompt, stderr);
  if (fgets(reply, kMaxField, stdin) == NULL) return 0;
  reply[strcspn(reply, "\r\n")] = '\0';
  return reply[0] != '\0';
}

/* A studio asks its account service here, over HTTPS. This sample lets in anyone who gives the code 1234. */
static int request_ticket(const char* name, const char* code, char* ticket, size_t size) {
  return strcmp(code, "1234") == 0 && snprintf(ticket, size, "sample-ticket-for-%s", name) > 0;
}

int main(void) {
  char name[kMaxField];
  char code[kMaxField];
  char ticket[2 * kMaxField];
  const char* form = getenv("SPROUT_LOGIN_FORM");
  if (form != NULL && strcmp(form, "new") == 0) {
    puts("ask\ntext Name\nsecret One-time code (try 1234)");
  } else if (!ask("Name (empty to cancel): ", name) || !ask("One-time code (try 1234): ", code)) {
    puts("cancelled");
  } else if (request_ticket(name, code, ticket, sizeof ticket)) {
    printf("ticket %s\n", ticket);
  } else {
    puts("refused That code is wrong.");
  }
  return 0;
}
