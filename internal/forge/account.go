package forge

import (
	"context"
	"errors"
	"net/http"

	gitea "gitea.dev/sdk"
)

// An Account is whom the forge takes a token for.
type Account struct {
	ID    int64  `json:"sub,string"`
	Login string `json:"preferred_username"`
}

// Me asks the forge whose token the context carries, by the one route that needs no scope.
func (c *Client) Me(ctx context.Context) (Account, error) {
	me, _, err := get[Account](ctx, c, "/login/oauth/userinfo")
	if e, ok := errors.AsType[*Error](err); ok && e.Status != 0 && e.Status != http.StatusUnauthorized && !e.passing() {
		// The instance's OAuth provider is off, or a proxy lets only the API through.
		var user *gitea.User
		if user, _, err = c.Users.GetMyUserInfo(ctx); err == nil {
			me = Account{user.ID, user.UserName}
		}
	}
	if err == nil && me.ID <= 0 { // the token of a running Actions job
		return Account{}, &Error{Status: http.StatusUnauthorized}
	}
	return me, err
}
